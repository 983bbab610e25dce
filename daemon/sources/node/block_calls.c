#include "daemon/sources/node/block_calls.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/sources/node/node.h"

#include <stdlib.h>
#include <string.h>

enum {
    CODE_NOT_FOUND = -5,
    /* Peercoin's error for a block that fails its first checks. */
    CODE_FAILED_CHECKS = -100,
};

static struct node *node_of(const struct block_request *request)
{
    return (struct node *)((char *)request->node - offsetof(struct node, entry));
}

/* A node that has been left, as for a reindex, gets no block and gives no verdict. */
static void start(struct block_request *request, struct rpc_request call)
{
    call.context = request;
    if (node_of(request)->has_ended)
        free(call.params);
    else
        node_call(node_of(request), &request->call, call);
}

static void finish(struct block_request *request, const char *reason, const struct rpc_reply *reply)
{
    text_copy(request->reason, sizeof request->reason, reason);
    if (reply->outcome == RPC_DENIED || reply->outcome == RPC_UNREACHABLE)
        node_give_up(node_of(request), reply);
    request->done(request->context, reply->now);
}

static void finish_at(struct block_request *request, enum block_place place,
                      const struct rpc_reply *reply)
{
    request->place = node_of(request)->has_ended ? PLACE_UNSERVED : place;
    finish(request, reply->error.message, reply);
}

static void on_hash(void *context, struct rpc_reply *reply)
{
    struct block_request *request = context;
    const char *text = json_string_value(reply->result);
    uint8_t hash[HASH_SIZE];
    enum block_place place = PLACE_UNTOLD;
    if (rpc_is_unserved(reply))
        place = PLACE_UNSERVED;
    else if (text && hex_decode_hash(hash, text))
        place = memcmp(hash, request->hash, HASH_SIZE) == 0 ? PLACE_ON_CHAIN : PLACE_TAKEN;
    else if (reply->outcome == RPC_REFUSED || request->header != HEADER_UNTOLD)
        place = PLACE_OFF_CHAIN;
    uint32_t tip = node_of(request)->tip_height;
    request->confirmations = tip > request->height ? tip - request->height + 1 : 1;
    finish_at(request, place, reply);
}

static uint32_t count_at(const json_t *header, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(header, key));
    return count > 0 && count <= INT32_MAX ? (uint32_t)count : 0;
}

/* Core gives a block off its best chain -1 confirmations, and btcd answers with an error. */
static void on_header(void *context, struct rpc_reply *reply)
{
    struct block_request *request = context;
    request->header = json_object_get(reply->result, "confirmations") ? HEADER_KNOWN
                      : reply->outcome != RPC_REFUSED                 ? HEADER_UNTOLD
                      : reply->code == CODE_NOT_FOUND                 ? HEADER_MISSING
                                                                      : HEADER_REFUSED;
    request->confirmations = count_at(reply->result, "confirmations");
    if (count_at(reply->result, "height"))
        request->height = count_at(reply->result, "height");

    if (rpc_is_unserved(reply))
        finish_at(request, PLACE_UNSERVED, reply);
    else if (request->confirmations)
        finish_at(request, PLACE_ON_CHAIN, reply);
    else if (!request->height)
        finish_at(request, request->header == HEADER_UNTOLD ? PLACE_UNTOLD : PLACE_OFF_CHAIN,
                  reply);
    else
        start(request, (struct rpc_request){"getblockhash", memory_format("[%u]", request->height),
                                            .is_optional = true, .done = on_hash});
}

static void locate(struct block_request *request)
{
    char hash[HEX_SIZE(HASH_SIZE)];
    char *params = memory_format("[\"%s\"]", hex_encode_hash(hash, request->hash));
    start(request,
          (struct rpc_request){"getblockheader", params, .is_optional = true, .done = on_header});
}

/* BIP 22: a merged-mining server answers for each chain. One that takes the block is enough. */
static const json_t *best_answer(json_t *result)
{
    const json_t *best = result, *answer;
    const char *chain;
    json_object_foreach (result, chain, answer)
        if (!json_is_null(best))
            best = answer;
    return best;
}

/* BIP 22 names the reasons. btcd has words of its own for a duplicate. */
static void on_submitted(void *context, struct rpc_reply *reply)
{
    struct block_request *request = context;
    const json_t *result = best_answer(reply->result);
    const char *reason = json_is_string(result) ? json_string_value(result) : reply->error.message;
    bool is_judged = reply->outcome == RPC_ANSWERED || reply->code == RPC_CODE_UNDECODABLE ||
                     (reply->outcome == RPC_REFUSED && reply->code == CODE_FAILED_CHECKS);
    if (!is_judged)
        request->answer = ANSWER_NONE;
    else if (strcmp(reason, "prev-blk-not-found") == 0)
        request->answer = ANSWER_NO_PARENT;
    else if (strcmp(reason, "invalid") == 0)
        request->answer = ANSWER_DOUBTFUL;
    else if (json_is_null(result) || json_is_true(result) || strcmp(reason, "duplicate") == 0 ||
             strstr(reason, "already have block"))
        request->answer = ANSWER_TAKEN;
    else if (strstr(reason, "inconclusive") || strstr(reason, "stale"))
        request->answer = ANSWER_STALE;
    else
        request->answer = ANSWER_REJECTED;
    finish(request, reason, reply);
}

/* The block is put in as text, since jansson writes a string a byte at a time. */
static void submit(struct block_request *request, const struct block_data *data)
{
    char *options = *data->work_id ? rpc_params(json_pack("{ss}", "workid", data->work_id)) : NULL;
    char *params =
        memory_format("[\"%s\"%s%s]", data->hex, options ? "," : "", options ? options : "");
    free(options);
    start(request, (struct rpc_request){"submitblock", params, .done = on_submitted});
}

static void cancel(struct block_request *request)
{
    node_cancel(node_of(request), &request->call);
}

const struct block_node_calls node_block_calls = {submit, locate, cancel};
