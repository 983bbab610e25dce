/* The time from a node's reply to a job: for a full block, and for ten times that. */
#include "common/clock.h"
#include "common/memory.h"
#include "daemon/chain/template.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRANSACTION_SIZE = 200, /* bytes, a third of them outside the witness: 400 weight units */
    TRIALS = 7,
};

static char *make_reply(size_t count)
{
    char data[2 * TRANSACTION_SIZE + 1] = "";
    memset(data, 'a', sizeof data - 1);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{ss so so s[] si si si}", "data", data, "txid",
                                              json_sprintf("%064zx", i), "hash",
                                              json_sprintf("%064zx", i), "depends", "fee", 1000,
                                              "sigops", 1, "weight", 400));
    json_t *result = json_pack("{si si si si ss so so}", "version", 0x20000000, "curtime", 1,
                               "height", 900000, "coinbasevalue", 1, "bits", "1703255b",
                               "previousblockhash", json_sprintf("%064d", 0), "transactions", list);
    char *text = json_dumps(result, JSON_COMPACT);
    json_decref(result);
    return text;
}

int main(void)
{
    const struct template_recipe recipe = {.identity.chain = &chain_unknown, .script.size = 22};
    for (size_t count = 10000; count <= 100000; count *= 10) {
        char *reply = make_reply(count);
        double best = INFINITY;
        for (unsigned trial = 0; trial < TRIALS; trial++) {
            double began = clock_now();
            struct error error;
            struct template_json json = {.text = reply, .size = strlen(reply)};
            json_t *result = template_json_parse(&json);
            struct block_template *template = template_read(result, json, &recipe, &error);
            json_decref(result);
            if (!template)
                abort();
            best = fmin(best, clock_now() - began);
            free(template);
        }
        printf("%6zu transactions, %4.1f MB of JSON: %.0f ms, the best of %d\n", count,
               (double)strlen(reply) / 1e6, 1000 * best, TRIALS);
        free(reply);
    }
    return 0;
}
