/* Any JSON as a template and as getwork's reply, and any text as a signed PSBT and as a stored
 * block's record. */
#include "common/memory.h"
#include "daemon/chain/block.h"
#include "daemon/chain/signet.h"
#include "daemon/sources/node/getwork.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static void make_block(const struct job *job)
{
    uint8_t header[HEADER_SIZE], extranonce[JOB_MAX_EXTRANONCE] = {0};
    job_header(header, job, extranonce);
    char *block = block_serialize(job, header, extranonce);
    struct block_summary summary;
    if (!block_summarize(&summary, block) || memcmp(summary.header, header, HEADER_SIZE) != 0)
        abort();
    free(block);
}

/* The wallet's answer is taken from the template's own "psbt". */
static void sign(const struct block_template *template, const json_t *result)
{
    const uint8_t extranonce[COINBASE_EXTRANONCE_SIZE] = {0};
    const char *answer = json_string_value(json_object_get(result, "psbt"));
    struct error error;
    char *asked = signet_make_psbt(template, extranonce);
    struct job *job = signet_make_job(template, extranonce, answer ? answer : asked, &error);
    if (job)
        make_block(job);
    free(job);
    free(asked);
}

static void read_as_template(const char *text, size_t size, const struct chain *chain)
{
    const struct template_recipe recipe = {
        .identity.chain = chain, .script.size = COINBASE_MAX_SCRIPT, .tag = "tag"};
    struct error error;
    struct template_json json = {.text = text, .size = size};
    json_t *result = template_json_parse(&json);
    struct block_template *template = template_read(result, json, &recipe, &error);
    if (template)
        make_block(&template->job);
    if (template && signet_needs_signature(template))
        sign(template, result);
    free(template);
    json_decref(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(memory_new(size + 1), data, size);
    read_as_template(text, size, &chain_unknown);
    read_as_template(text, size, chain_named("peercoin"));

    struct error error;
    struct job job;
    struct rpc_reply reply = {0};
    rpc_read_reply(&reply, &(struct rpc_request){.method = "getwork"}, 200, text, size);
    rpc_reply_clear(&reply);
    json_t *result = json_loadb(text, size, 0, NULL);
    getwork_read_job(&job, result, &error);
    json_decref(result);
    free(text);
    return 0;
}
