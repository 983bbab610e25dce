#include "daemon/sources/node/block_submitter.h"

#include "common/memory.h"
#include "daemon/sources/node/block_query.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* With the calls for templates, this stays within the four RPC threads of the smallest node. */
    MAX_SUBMISSIONS = 2,
    /* Seconds. A busy node is soon free again, and a block loses its race within a minute. */
    RETRY_TIME = 2,
    /* Seconds until other nodes that lacked a block's parent are asked again. They are most likely
     * of another chain, and at best still syncing. */
    PARENT_RETRY_TIME = 30,
    /* Peercoin's error for a block that fails its first checks. */
    CODE_FAILED_CHECKS = -100,
};

static const char lacks_parent[] = "the node lacks its parent";

struct submission {
    struct block_submitter *submitter;
    struct found_block *block; /* NULL while the entry is free; it waits, and so stays valid */
    struct rpc_call *call;
    struct block_query query;
    const char *doubt; /* why the block is rejected, should the node prove to have its parent */
};

struct block_submitter {
    struct node *node;
    struct block_store *store;
    void (*judged)(void *context);
    void *context;
    struct submission submissions[MAX_SUBMISSIONS];
};

static void release(struct submission *submission)
{
    submission->block->is_being_sent = false;
    submission->block = NULL;
    submission->submitter->node->submissions--;
}

static void go_on(struct block_submitter *submitter, double now)
{
    block_submitter_send(submitter, now);
    node_finish_ending(submitter->node);
}

/* Leaves the block to the other nodes, and for `seconds` to none if all have had their turn. */
static void pass_over(struct submission *submission, double seconds, double now)
{
    struct block_submitter *submitter = submission->submitter;
    struct found_block *block = submission->block;
    release(submission);
    if (!block_store_pass_over(submitter->store, &submitter->node->entry, block))
        block->send_at = now + seconds;
    go_on(submitter, now);
}

static void retry(struct submission *submission, const char *reason, const struct rpc_reply *reply)
{
    struct node *node = submission->submitter->node;
    struct found_block *block = submission->block;
    char hash[HEX_SIZE(HASH_SIZE)];
    block_store_set_state(node->setup.blocks, block, BLOCK_UNANSWERED, reason, reply->now);
    source_notice(&node->setup.listener, LOG_LEVEL_WARNING, "will submit block %s again: %s",
                  hex_encode_hash(hash, block->share.hash), reason);
    if (reply->outcome == RPC_DENIED || reply->outcome == RPC_UNREACHABLE)
        node_give_up(node, reply);
    pass_over(submission, RETRY_TIME, reply->now);
}

static void judge(struct submission *submission, enum block_state state, const char *reason,
                  double now)
{
    struct block_submitter *submitter = submission->submitter;
    struct found_block *block = submission->block;
    release(submission);
    if (state == BLOCK_ACCEPTED)
        block_store_confirm(submitter->store, &submitter->node->entry, block,
                            submission->query.confirmations, now);
    else
        block_store_set_state(submitter->store, block, state, reason, now);
    submitter->judged(submitter->context);
    go_on(submitter, now);
}

static void ask_for_parent(struct submission *submission,
                           void (*done)(void *context, enum block_place place,
                                        const struct rpc_reply *reply))
{
    const struct found_block *block = submission->block;
    submission->query = (struct block_query){
        .node = submission->submitter->node, .done = done, .context = submission};
    block_query_start(&submission->query, block->share.header + HEADER_PREVIOUS_HASH,
                      block->height ? block->height - 1 : 0);
}

static void on_doubted_parent(void *context, enum block_place place, const struct rpc_reply *reply)
{
    struct submission *submission = context;
    if (place == PLACE_UNSERVED)
        retry(submission, reply->error.message, reply);
    else if (submission->query.is_known || place == PLACE_ON_CHAIN || place == PLACE_UNTOLD)
        judge(submission, BLOCK_REJECTED, submission->doubt, reply->now);
    else if (place == PLACE_TAKEN)
        judge(submission, BLOCK_STALE, "another block had its parent's place", reply->now);
    else
        retry(submission, lacks_parent, reply);
}

/* To a sound block whose parent it lacks, DigiByte says "invalid", and btcd says nothing. */
static void reject_unless_parent_is_missing(struct submission *submission, const char *reason)
{
    submission->doubt = reason;
    ask_for_parent(submission, on_doubted_parent);
}

static void on_place(void *context, enum block_place place, const struct rpc_reply *reply)
{
    struct submission *submission = context;
    switch (place) {
    case PLACE_UNTOLD:
        submission->query.confirmations = 0;
        judge(submission, BLOCK_ACCEPTED, "", reply->now);
        break;
    case PLACE_ON_CHAIN:
        judge(submission, BLOCK_ACCEPTED, "", reply->now);
        break;
    case PLACE_TAKEN:
        judge(submission, BLOCK_STALE, "another block had its place", reply->now);
        break;
    case PLACE_OFF_CHAIN:
        reject_unless_parent_is_missing(
            submission,
            "the node took it, but keeps it off its best chain; the node's log says why");
        break;
    case PLACE_UNSERVED:
        retry(submission, reply->error.message, reply);
        break;
    }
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
    struct submission *submission = context;
    const struct found_block *block = submission->block;
    const json_t *result = best_answer(reply->result);
    const char *reason = json_is_string(result) ? json_string_value(result) : reply->error.message;
    bool is_judged = reply->outcome == RPC_ANSWERED || reply->code == RPC_CODE_UNDECODABLE ||
                     (reply->outcome == RPC_REFUSED && reply->code == CODE_FAILED_CHECKS);
    if (!is_judged)
        retry(submission, reason, reply);
    else if (strcmp(reason, "prev-blk-not-found") == 0)
        retry(submission, lacks_parent, reply);
    else if (strcmp(reason, "invalid") == 0)
        reject_unless_parent_is_missing(submission, "invalid");
    else if (json_is_null(result) || json_is_true(result) || strcmp(reason, "duplicate") == 0 ||
             strstr(reason, "already have block"))
        block_query_start(&submission->query, block->share.hash, block->height);
    else if (strstr(reason, "inconclusive") || strstr(reason, "stale"))
        judge(submission, BLOCK_STALE, reason, reply->now);
    else
        judge(submission, BLOCK_REJECTED, reason, reply->now);
}

static void submit(struct submission *submission, double now)
{
    struct node *node = submission->submitter->node;
    const struct block_data *data = submission->block->data;
    /* The block is put in as text, since jansson writes a string a byte at a time. */
    char *options = *data->work_id ? rpc_params(json_pack("{ss}", "workid", data->work_id)) : NULL;
    char *params =
        memory_format("[\"%s\"%s%s]", data->hex, options ? "," : "", options ? options : "");
    free(options);
    submission->query = (struct block_query){.node = node, .done = on_place, .context = submission};
    node_call(
        node, &submission->call,
        (struct rpc_request){"submitblock", params, .done = on_submitted, .context = submission});
    if (submission->block->state == BLOCK_FOUND)
        block_store_set_state(node->setup.blocks, submission->block, BLOCK_SUBMITTED, "", now);
}

static void on_parent(void *context, enum block_place place, const struct rpc_reply *reply)
{
    struct submission *submission = context;
    bool is_own = block_node_owns(&submission->submitter->node->entry, submission->block);
    if (place == PLACE_ON_CHAIN || submission->query.is_known || (is_own && place == PLACE_UNTOLD))
        submit(submission, reply->now);
    else if (is_own || place == PLACE_UNSERVED)
        pass_over(submission, RETRY_TIME, reply->now);
    else
        pass_over(submission, PARENT_RETRY_TIME, reply->now);
}

/* Chains share first blocks, and a node of another chain would reject a sound block. So a node that
 * the block was not mined for gets it only if it has its parent. Its own node, once it has
 * lacked that, is asked likewise, which is cheaper than sending the block. */
static void begin(struct submission *submission, struct found_block *block, double now)
{
    struct node *node = submission->submitter->node;
    submission->block = block;
    block->is_being_sent = true;
    node->submissions++;
    if (block_node_owns(&node->entry, block) && strcmp(block->reason, lacks_parent) != 0)
        submit(submission, now);
    else
        ask_for_parent(submission, on_parent);
}

void block_submitter_send(struct block_submitter *submitter, double now)
{
    const struct node *node = submitter->node;
    const struct block_list *list = &submitter->store->list;
    /* The newest goes first, since only it can still be in a race. */
    for (size_t i = list->count; i-- && node->submissions < MAX_SUBMISSIONS && !node->has_ended;) {
        struct found_block *block = list->blocks[i];
        if (!found_block_is_ready(block, now) ||
            block_store_node_for(submitter->store, block) != &node->entry)
            continue;
        struct submission *submission = submitter->submissions;
        while (submission->block)
            submission++;
        begin(submission, block, now);
    }
}

struct block_submitter *block_submitter_open(struct node *node, void (*judged)(void *context),
                                             void *context)
{
    struct block_submitter *submitter = memory_new(sizeof *submitter);
    *submitter = (struct block_submitter){
        .node = node, .store = node->setup.blocks, .judged = judged, .context = context};
    for (size_t i = 0; i < MAX_SUBMISSIONS; i++)
        submitter->submissions[i].submitter = submitter;
    return submitter;
}

void block_submitter_close(struct block_submitter *submitter)
{
    for (size_t i = 0; i < MAX_SUBMISSIONS; i++) {
        struct submission *submission = &submitter->submissions[i];
        node_cancel(submitter->node, &submission->call);
        node_cancel(submitter->node, &submission->query.call);
        if (submission->block)
            release(submission);
    }
    free(submitter);
}
