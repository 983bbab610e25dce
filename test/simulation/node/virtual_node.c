#include "test/simulation/node/virtual_node.h"

#include "common/memory.h"
#include "common/text/hex.h"
#include "daemon/sources/node/session.h"
#include "test/harness/unit.h"

#include <stdlib.h>
#include <string.h>

struct virtual_node node;

struct rpc_call {
    struct rpc_call **slot;
    struct rpc_request request;
};

static const struct virtual_block *add_block(const uint8_t *hash,
                                             const struct virtual_block *parent, bool is_ours)
{
    assert_true(node.count < NODE_MAX_BLOCKS);
    struct virtual_block *block = &node.blocks[node.count++];
    *block = (struct virtual_block){
        .parent = parent, .height = parent ? parent->height + 1 : 0, .is_ours = is_ours};
    hash_sha256d(block->hash, &node.count, sizeof node.count);
    if (hash)
        memcpy(block->hash, hash, HASH_SIZE);
    return block;
}

void node_begin(uint64_t seed)
{
    memset(&node, 0, sizeof node);
    node.random = seed;
    node.tip = add_block(NULL, NULL, false);
    node_reorganize(0, 10);
}

void node_reorganize(unsigned replaced, unsigned count)
{
    while (replaced--)
        node.tip = node.tip->parent;
    while (count--)
        node.tip = add_block(NULL, node.tip, false);
}

const struct virtual_block *node_find(const uint8_t hash[HASH_SIZE])
{
    for (size_t i = node.count; i--;)
        if (memcmp(node.blocks[i].hash, hash, HASH_SIZE) == 0)
            return &node.blocks[i];
    return NULL;
}

static const struct virtual_block *block_at(json_int_t height)
{
    const struct virtual_block *block = node.tip;
    while (block && block->height != height)
        block = block->parent;
    return block;
}

int node_confirmations(const struct virtual_block *block)
{
    return block_at(block->height) == block ? (int)(node.tip->height - block->height) + 1 : -1;
}

static json_t *hash_of(const struct virtual_block *block)
{
    char text[HEX_SIZE(HASH_SIZE)];
    return block ? json_string(hex_encode_hash(text, block->hash)) : NULL;
}

static json_t *take_block(const char *hex)
{
    uint8_t header[HEADER_SIZE], hash[HASH_SIZE];
    char front[HEX_SIZE(HEADER_SIZE)];
    snprintf(front, sizeof front, "%.160s", hex);
    assert_true(hex_decode_exact(header, HEADER_SIZE, front));
    hash_sha256d(hash, header, HEADER_SIZE);
    if (node_find(hash))
        return json_string("duplicate");
    const struct virtual_block *parent = node_find(header + HEADER_PREVIOUS_HASH);
    assert_non_null(parent);
    const struct virtual_block *rival = block_at(parent->height + 1);
    assert_false(rival && rival->parent == parent && rival->is_ours);
    const struct virtual_block *block = add_block(hash, parent, true);
    if (parent != node.tip)
        return json_string("inconclusive");
    node.tip = block;
    return json_null();
}

static json_t *describe_block(const char *text)
{
    uint8_t hash[HASH_SIZE];
    assert_true(hex_decode_hash(hash, text));
    const struct virtual_block *block = node_find(hash);
    return block ? json_pack("{si si}", "height", block->height, "confirmations",
                             node_confirmations(block))
                 : NULL;
}

static json_t *make_template(double now)
{
    return json_pack("{si si si si ss so s[s]}", "version", 0x20000000, "curtime", (int)now,
                     "height", node.tip->height + 1, "coinbasevalue", 1000, "bits", "2001ffff",
                     "previousblockhash", hash_of(node.tip), "capabilities", "proposal");
}

/* Returns NULL for an RPC error. */
static json_t *carry_out(const char *method, const json_t *first, double now)
{
    if (strcmp(method, "getbestblockhash") == 0)
        return hash_of(node.tip);
    if (strcmp(method, "getblocktemplate") == 0) {
        assert_null(json_object_get(first, "longpollid"));
        return json_object_get(first, "mode") ? json_null() : make_template(now);
    }
    if (strcmp(method, "submitblock") == 0)
        return take_block(json_string_value(first));
    if (strcmp(method, "getblockheader") == 0)
        return describe_block(json_string_value(first));
    if (strcmp(method, "getblockhash") == 0)
        return hash_of(block_at(json_integer_value(first)));
    if (strcmp(method, "validateaddress") == 0)
        return json_pack("{sb ss}", "isvalid", true, "scriptPubKey", "51");
    return NULL;
}

static void answer(struct rpc_reply *reply, const struct rpc_request *request, double now)
{
    json_t *params = request->params ? json_loads(request->params, 0, NULL) : NULL;
    bool is_served = !node.is_down && !node.is_starting && !node.is_busy;
    json_t *result = is_served ? carry_out(request->method, json_array_get(params, 0), now) : NULL;
    json_t *message = result ? json_pack("{so}", "result", result)
                             : json_pack("{s{si}}", "error", "code", node.is_starting ? -28 : -5);
    char *body = json_dumps(message, JSON_COMPACT);
    bool is_lost = result && unit_random(&node.random) % 100 < node.lost_percent;
    node.lost_replies += is_lost && strcmp(request->method, "submitblock") == 0;
    if (node.is_down || is_lost)
        *reply = (struct rpc_reply){.outcome = RPC_UNREACHABLE, .error = {"no reply"}};
    else if (node.is_busy)
        rpc_read_reply(reply, request, 503, "", 0);
    else
        rpc_read_reply(reply, request, 200, body, strlen(body));
    reply->now = now;
    free(body);
    json_decref(message);
    json_decref(params);
}

static struct rpc_call **entry_of(const struct rpc_call *call)
{
    size_t i = 0;
    while (node.calls[i] != call)
        assert_true(++i < NODE_MAX_CALLS);
    return &node.calls[i];
}

static void cancel_call(struct rpc_call **slot)
{
    *entry_of(*slot) = NULL;
    free((*slot)->request.params);
    free(*slot);
    *slot = NULL;
}

void node_step(double now)
{
    for (unsigned turn = 0; turn < 4; turn++) {
        for (size_t i = 0; i < NODE_MAX_CALLS; i++) {
            if (!node.calls[i] || unit_random(&node.random) % 4 == 0)
                continue;
            struct rpc_request request = node.calls[i]->request;
            struct rpc_reply reply = {0};
            answer(&reply, &request, now);
            cancel_call(node.calls[i]->slot);
            request.done(request.context, &reply);
            rpc_reply_clear(&reply);
        }
    }
}

static void start_call(void *context, struct rpc_call **slot, const struct rpc_request *request)
{
    (void)context;
    assert_null(*slot);
    *entry_of(NULL) = *slot = memory_copy(&(struct rpc_call){slot, *request}, sizeof **slot);
}

static void *open_source(const struct source_setup *setup, double now)
{
    (void)now;
    return node_session_open(setup, (struct rpc_client){NULL, start_call, cancel_call});
}

static void tick(void *session, double hashrate, double now)
{
    node_session_tick(session, hashrate, now);
}

static void close_source(void *session)
{
    node_session_close(session);
}

const struct source_type virtual_node_source = {.name = "node",
                                                .always_connected = true,
                                                .read_payout = payout_describe_own,
                                                .open = open_source,
                                                .tick = tick,
                                                .close = close_source,
                                                .forget = node_session_forget};
