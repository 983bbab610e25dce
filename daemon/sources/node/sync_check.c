#include "daemon/sources/node/sync_check.h"

#include "common/memory.h"

enum {
    /* Seconds for which a node that calls itself synced may have headers beyond its tip without
     * connecting a block. After that we take it that those blocks are withheld or invalid. */
    STALL_TIME = 30
};

/* One header beyond the tip is usual while a new block is being downloaded. A new test chain is in
 * its "initial block download" too, but has no header beyond its tip. */
static bool is_behind(struct node_memory *memory, const json_t *info, json_int_t blocks,
                      json_int_t headers, double now)
{
    if (json_is_true(json_object_get(info, "initialblockdownload")))
        return headers > blocks;
    if ((double)headers - (double)blocks <= 1 || headers == memory->sync.abandoned_headers)
        return false;
    if (blocks != memory->sync.blocks || headers != memory->sync.headers) {
        memory->sync.blocks = blocks;
        memory->sync.headers = headers;
        memory->sync.moved_at = now;
    }
    if (now - memory->sync.moved_at < STALL_TIME)
        return true;
    memory->sync.abandoned_headers = headers;
    return false;
}

static struct failure describe_progress(bool is_loading, json_int_t blocks, json_int_t headers)
{
    if (blocks < 0 || headers <= blocks)
        return failure_make(FAILURE_CATCHING_UP, NULL,
                            "the node is still loading its blocks or its mempool");
    return failure_make(FAILURE_CATCHING_UP, NULL,
                        "the node is %s, and has reached block %lld of %lld (%d%%)",
                        is_loading ? "reindexing or loading blocks" : "catching up", blocks,
                        headers, (int)(100 * ((double)blocks / (double)headers)));
}

static void on_tip_header(void *context, struct rpc_reply *reply)
{
    struct sync_check *check = context;
    if (!node_is_served(check->node, reply))
        return;
    check->node->report.tip_time = json_number_value(json_object_get(reply->result, "time"));
    check->passed(check->context, reply->now);
}

/* Before release 23, Core has the tip's time only in its header. */
static void note_tip(struct sync_check *check, const json_t *info, json_int_t height, double now)
{
    struct node_report *report = &check->node->report;
    const char *hash = json_string_value(json_object_get(info, "bestblockhash"));
    report->has_tip =
        hash && hex_decode_hash(report->tip, hash) && height >= 0 && height < INT32_MAX;
    report->tip_height = (uint32_t)height;
    report->tip_time = json_number_value(json_object_get(info, "time"));
    if (report->has_tip && report->tip_time == 0)
        node_call(check->node, check->slot,
                  (struct rpc_request){"getblockheader", memory_format("[\"%s\"]", hash),
                                       .is_optional = true, .done = on_tip_header,
                                       .context = check});
    else
        check->passed(check->context, now);
}

static void on_chain_info(void *context, struct rpc_reply *reply)
{
    struct sync_check *check = context;
    struct node *node = check->node;
    if (!node_is_served(node, reply))
        return;
    node->forbids_chain_info = reply->is_forbidden;
    json_int_t blocks = json_integer_value(json_object_get(reply->result, "blocks"));
    json_int_t headers = json_integer_value(json_object_get(reply->result, "headers"));
    if (check->is_loading || is_behind(node->memory, reply->result, blocks, headers, reply->now))
        node_end_at_once(node, describe_progress(check->is_loading, blocks, headers));
    else
        note_tip(check, reply->result, blocks, reply->now);
}

static void ask_for_chain_info(struct sync_check *check)
{
    node_call(check->node, check->slot,
              (struct rpc_request){"getblockchaininfo", .is_optional = true, .done = on_chain_info,
                                   .context = check});
}

/* Core loads its mempool only once it has reindexed or imported all of its blocks. */
static void on_mempool_info(void *context, struct rpc_reply *reply)
{
    struct sync_check *check = context;
    struct node_report *report = &check->node->report;
    if (!node_is_served(check->node, reply))
        return;
    report->mempool_size = json_number_value(json_object_get(reply->result, "size"));
    report->mempool_fees = json_number_value(json_object_get(reply->result, "total_fee"));
    check->node->lacks_mempool_info = reply->outcome == RPC_UNKNOWN_METHOD;
    check->is_loading = json_is_false(json_object_get(reply->result, "loaded"));
    ask_for_chain_info(check);
}

void sync_check_start(struct sync_check *check)
{
    if (check->node->lacks_mempool_info)
        ask_for_chain_info(check);
    else
        node_call(check->node, check->slot,
                  (struct rpc_request){"getmempoolinfo", .is_optional = true,
                                       .done = on_mempool_info, .context = check});
}
