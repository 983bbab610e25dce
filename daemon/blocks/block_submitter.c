#include "daemon/blocks/block_submitter.h"

#include "common/memory.h"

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
};

struct submission {
    struct block_store *store;
    struct block_node *node;
    struct found_block *block; /* NULL while the entry is free; it waits, and so stays valid */
    struct block_request request;
    bool is_refused;               /* the node has answered the block with words against it */
    char doubt[BLOCK_REASON_SIZE]; /* why it is rejected, if the node proves to have its parent */
};

struct block_submitter {
    struct submission submissions[MAX_SUBMISSIONS];
};

static struct block_request *new_request(struct submission *submission,
                                         void (*done)(void *context, double now))
{
    submission->request =
        (struct block_request){.node = submission->node, .done = done, .context = submission};
    return &submission->request;
}

static void locate(struct submission *submission, const uint8_t hash[HASH_SIZE], uint32_t height,
                   void (*done)(void *context, double now))
{
    struct block_request *request = new_request(submission, done);
    memcpy(request->hash, hash, HASH_SIZE);
    request->height = height;
    submission->node->calls->locate(request);
}

static void locate_parent(struct submission *submission, void (*done)(void *context, double now))
{
    const struct found_block *block = submission->block;
    locate(submission, found_block_parent(block), block->height ? block->height - 1 : 0, done);
}

static struct found_block *release(struct submission *submission)
{
    struct found_block *block = submission->block;
    block->is_being_sent = false;
    submission->block = NULL;
    submission->node->submissions--;
    return block;
}

/* Leaves the block to the other nodes, or for `seconds` to none if all have tried it. */
static void pass_over(struct submission *submission, double seconds, double now)
{
    struct found_block *block = release(submission);
    if (!block_store_pass_over(submission->store, submission->node, block))
        block->send_at = now + seconds;
    submission->node->wake(submission->node->context, now);
}

static void retry(struct submission *submission, const char *reason, double now)
{
    block_store_set_state(submission->store, submission->block, BLOCK_UNANSWERED, reason, now);
    pass_over(submission, RETRY_TIME, now);
}

static void wait_for_parent(struct submission *submission, double now)
{
    submission->block->lacks_parent = true;
    retry(submission, "the node lacks its parent", now);
}

static void judge(struct submission *submission, enum block_state state, const char *reason,
                  double now)
{
    const struct block_request *request = &submission->request;
    struct block_node *node = submission->node;
    struct found_block *block = release(submission);
    if (state == BLOCK_ACCEPTED)
        block_store_confirm(submission->store, node, block, request->height,
                            request->place == PLACE_ON_CHAIN ? request->confirmations : 0, now);
    else
        block_store_set_state(submission->store, block, state, reason, now);
    node->judged(node->context, block,
                 state == BLOCK_REJECTED && submission->is_refused ? block->reason : NULL);
    node->wake(node->context, now);
}

static bool has_parent(const struct block_request *request)
{
    return request->place == PLACE_ON_CHAIN || request->header == HEADER_KNOWN;
}

static void on_doubted_parent(void *context, double now)
{
    struct submission *submission = context;
    const struct block_request *request = &submission->request;
    if (request->place == PLACE_UNSERVED)
        retry(submission, request->reason, now);
    else if (has_parent(request) || request->place == PLACE_UNTOLD)
        judge(submission, BLOCK_REJECTED, submission->doubt, now);
    else if (request->place == PLACE_TAKEN)
        judge(submission, BLOCK_STALE, "another block had its parent's place", now);
    else
        wait_for_parent(submission, now);
}

/* To a sound block whose parent it lacks, DigiByte says "invalid", and btcd says nothing. */
static void reject_unless_parent_is_missing(struct submission *submission, const char *reason)
{
    snprintf(submission->doubt, sizeof submission->doubt, "%s", reason);
    locate_parent(submission, on_doubted_parent);
}

static void on_place(void *context, double now)
{
    struct submission *submission = context;
    switch (submission->request.place) {
    case PLACE_UNTOLD:
    case PLACE_ON_CHAIN:
        judge(submission, BLOCK_ACCEPTED, "", now);
        break;
    case PLACE_TAKEN:
        judge(submission, BLOCK_STALE, "another block had its place", now);
        break;
    case PLACE_OFF_CHAIN:
        reject_unless_parent_is_missing(
            submission,
            "the node took it, but keeps it off its best chain; the node's log says why");
        break;
    case PLACE_UNSERVED:
        retry(submission, submission->request.reason, now);
        break;
    }
}

static void on_answer(void *context, double now)
{
    struct submission *submission = context;
    const char *reason = submission->request.reason;
    submission->is_refused = submission->request.answer != ANSWER_TAKEN;
    switch (submission->request.answer) {
    case ANSWER_TAKEN:
        locate(submission, submission->block->share.hash, submission->block->height, on_place);
        break;
    case ANSWER_NO_PARENT:
        wait_for_parent(submission, now);
        break;
    case ANSWER_DOUBTFUL:
        reject_unless_parent_is_missing(submission, reason);
        break;
    case ANSWER_STALE:
        judge(submission, BLOCK_STALE, reason, now);
        break;
    case ANSWER_REJECTED:
        judge(submission, BLOCK_REJECTED, reason, now);
        break;
    case ANSWER_NONE:
        retry(submission, reason, now);
        break;
    }
}

static void submit(struct submission *submission, double now)
{
    struct found_block *block = submission->block;
    block->lacks_parent = false;
    submission->node->calls->submit(new_request(submission, on_answer), block->data);
    if (block->state == BLOCK_FOUND)
        block_store_set_state(submission->store, block, BLOCK_SUBMITTED, "", now);
}

static void on_parent(void *context, double now)
{
    struct submission *submission = context;
    const struct block_request *request = &submission->request;
    bool is_own = block_node_owns(submission->node, submission->block);
    if (has_parent(request) || (is_own && request->place == PLACE_UNTOLD))
        submit(submission, now);
    else if (is_own || request->place == PLACE_UNSERVED)
        pass_over(submission, RETRY_TIME, now);
    else
        pass_over(submission, PARENT_RETRY_TIME, now);
}

/* Forks share a genesis block, and a node of another fork would reject a sound block. So a node
 * that the block was not mined for gets it only if it has its parent. Its own node, once it has
 * lacked that, is asked likewise, which is cheaper than sending the block. */
static void begin(struct submission *submission, struct found_block *block, double now)
{
    submission->block = block;
    block->is_being_sent = true;
    submission->node->submissions++;
    if (block_node_owns(submission->node, block) && !block->lacks_parent)
        submit(submission, now);
    else
        locate_parent(submission, on_parent);
}

void block_submitter_send(struct block_submitter *submitter, double now)
{
    const struct block_store *store = submitter->submissions->store;
    const struct block_node *node = submitter->submissions->node;
    /* The newest goes first, since only it can still be in a race. */
    for (size_t i = store->list.count; i-- && node->submissions < MAX_SUBMISSIONS;) {
        struct found_block *block = store->list.blocks[i];
        if (!block_store_is_ready(store, block, now) || block_store_node_for(store, block) != node)
            continue;
        struct submission *submission = submitter->submissions;
        while (submission->block)
            submission++;
        begin(submission, block, now);
    }
}

struct block_submitter *block_submitter_open(struct block_store *store, struct block_node *node)
{
    struct block_submitter *submitter = memory_new(sizeof *submitter);
    for (size_t i = 0; i < MAX_SUBMISSIONS; i++)
        submitter->submissions[i] = (struct submission){.store = store, .node = node};
    return submitter;
}

void block_submitter_close(struct block_submitter *submitter)
{
    for (size_t i = 0; i < MAX_SUBMISSIONS; i++) {
        struct submission *submission = &submitter->submissions[i];
        if (submission->block) {
            submission->node->calls->cancel(&submission->request);
            release(submission);
        }
    }
    free(submitter);
}
