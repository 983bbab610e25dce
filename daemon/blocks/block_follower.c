#include "daemon/blocks/block_follower.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Seconds between rounds on a still tip. They are for blocks that come from elsewhere: from a
     * pool, or from a node that has gone. */
    ROUND_INTERVAL = 30,
    /* A block that is not on the chain is asked about in this many rounds, since that is when most
     * come back. Then the wait doubles each time, up to an hour. */
    EAGER_ROUNDS = 4,
    LONGEST_WAIT = 3600,
};

/* Blocks of one source that have left one of the states in which the disk keeps most blocks. */
struct departure {
    enum block_state state;    /* confirmed or orphaned */
    struct found_block newest; /* its `time` is 0 while none has left */
    double oldest_orphan;      /* the `time` of the oldest of them that is now orphaned */
};

struct block_follower {
    struct block_store *store;
    struct block_node *node;
    struct block_request request;

    uint64_t round;
    double next_round_at;
    uint8_t tip[HASH_SIZE]; /* at the start of the round */
    uint64_t loaded;        /* the store's, at the start of the round */
    struct departure departure;

    /* The last block that this round has seen on the chain, as it was before. */
    bool has_anchor;
    struct found_block anchor;
    uint64_t descent;    /* numbers the blocks that were seen one after another, each one lower */
    uint32_t tip_height; /* by that block's confirmations */
};

/* Whatever moved these blocks may have moved earlier ones, which only the disk has. */
static void recall_earlier_blocks(struct block_follower *follower)
{
    const struct block_store *store = follower->store;
    struct departure *departure = &follower->departure;
    if (departure->newest.time > 0 && store->disk_calls) {
        if (departure->newest.state == BLOCK_ORPHANED)
            store->disk_calls->orphan_since(store->disk, &departure->newest,
                                            departure->oldest_orphan);
        store->disk_calls->recall(store->disk, &departure->newest, departure->state);
    }
    departure->newest.time = 0;
}

static void note_departure(struct block_follower *follower, const struct found_block *block,
                           enum block_state former)
{
    struct departure *departure = &follower->departure;
    if (block->state == former || (former != BLOCK_CONFIRMED && former != BLOCK_ORPHANED))
        return;
    if (former != departure->state || !found_block_shares_tip(block, &departure->newest))
        recall_earlier_blocks(follower);
    if (departure->newest.time == 0)
        *departure = (struct departure){former, *block, block->time};
    else if (block->state == BLOCK_ORPHANED)
        departure->oldest_orphan = block->time;
}

static bool is_due(const struct block_follower *follower, const struct found_block *block,
                   double now)
{
    return block->state != BLOCK_FOUND && block->state != BLOCK_SUBMITTED &&
           !found_block_is_waiting(block) && now >= block->check_at &&
           block_store_node_for(follower->store, block) == follower->node;
}

/* A block is below the anchor on one chain if it is its parent, or if one descent saw both. So
 * a new tip usually costs one request, however many of our blocks are in memory. */
static bool is_below_anchor(const struct block_follower *follower, const struct found_block *block)
{
    const struct found_block *anchor = &follower->anchor;
    if (!follower->has_anchor || !block->height || block->height >= anchor->height ||
        !found_block_shares_tip(block, anchor))
        return false;
    return (block->seen_in && block->seen_in == anchor->seen_in) ||
           memcmp(found_block_parent(anchor), block->share.hash, HASH_SIZE) == 0;
}

static void note_on_chain(struct block_follower *follower, struct found_block *block,
                          uint32_t height, double now)
{
    enum block_state former = block->state;
    /* A block that was found during the round may be on a chain that has replaced the others. */
    if (!follower->has_anchor || height >= follower->anchor.height)
        follower->descent = ++follower->store->rounds;
    follower->has_anchor = true;
    follower->anchor = *block;
    follower->anchor.height = height;
    block->asked_in = follower->round;
    block->seen_in = follower->descent;
    block->misses = 0;
    block->check_at = 0;
    block->is_recalled = false;
    block_store_confirm(follower->store, follower->node, block, height,
                        follower->tip_height - height + 1, now);
    note_departure(follower, block, former);
}

static void ask_next(struct block_follower *follower, double now)
{
    const struct block_list *list = &follower->store->list;
    for (size_t i = list->count; i--;) {
        struct found_block *block = list->blocks[i];
        if (block->asked_in == follower->round)
            continue;
        if (!block_state_lacks_verdict(block->state) && is_below_anchor(follower, block)) {
            /* Setting this first spares the store from saving the same tip again. */
            block->confirmations = follower->tip_height - block->height + 1;
            note_on_chain(follower, block, block->height, now);
        } else if (is_due(follower, block, now)) {
            block->asked_in = follower->round;
            memcpy(follower->request.hash, block->share.hash, HASH_SIZE);
            follower->request.height = block->height;
            follower->node->calls->locate(&follower->request);
            return;
        }
    }
    recall_earlier_blocks(follower);
}

static bool is_on_tip(const struct block_follower *follower, const struct found_block *block)
{
    return memcmp(found_block_parent(block), follower->tip, HASH_SIZE) == 0;
}

/* Separate test chains share a genesis block, so block 1 goes back only to its own node.
 * Someone who wipes a test chain wants it to stay wiped, so an earlier run's blocks neither restart
 * one from its genesis block nor stand in for the new blocks of a goal. */
static bool may_extend_test_chain(const struct block_follower *follower,
                                  const struct found_block *block)
{
    bool is_own = block_node_owns(follower->node, block);
    if (block->is_from_earlier_run)
        return is_own && block->height > 1 && !follower->store->goal;
    return is_own || block->height > 1;
}

/* Whether the block would extend the node's chain, after any others of ours that it lacks. The node
 * need not be the block's own, which may have crashed before it passed the block on. */
static bool can_restore(const struct block_follower *follower, const struct found_block *block)
{
    const struct block_store *store = follower->store;
    for (; block && block->has_bytes; block = block_store_find(store, found_block_parent(block)))
        if (is_on_tip(follower, block))
            return !chain_is_test(follower->node->identity) ||
                   may_extend_test_chain(follower, block);
    return false;
}

static void restore(struct block_follower *follower, struct found_block *block, double now)
{
    for (;; block = block_store_find(follower->store, found_block_parent(block))) {
        if (!found_block_is_waiting(block))
            block_store_set_state(follower->store, block, BLOCK_UNANSWERED,
                                  "a node of its chain lacks it, so it is sent again", now);
        if (is_on_tip(follower, block))
            return;
    }
}

static void orphan(struct block_follower *follower, struct found_block *block, double now)
{
    const struct block_request *request = &follower->request;
    enum block_state former = block->state;
    if (request->header == HEADER_MISSING && chain_is_test(follower->node->identity))
        block_store_note_reset(follower->store, block, now);
    else
        block_store_set_state(follower->store, block, BLOCK_ORPHANED,
                              request->place == PLACE_TAKEN
                                  ? "another block has taken its place"
                                  : "the node's chain has gone back below it",
                              now);
    note_departure(follower, block, former);
}

/* Forks share a genesis block, so only the block's own node, or one that has it, can orphan it. */
static void note_off_chain(struct block_follower *follower, struct found_block *block, double now)
{
    const struct block_request *request = &follower->request;
    bool can_judge = request->place != PLACE_UNTOLD &&
                     (request->header == HEADER_KNOWN || block_node_owns(follower->node, block));
    bool was_accepted = block_state_is_good(block->state) || block->state == BLOCK_ORPHANED;
    if (was_accepted && request->header == HEADER_MISSING && can_restore(follower, block))
        restore(follower, block, now);
    else if (can_judge && block_state_is_good(block->state))
        orphan(follower, block, now);
    block->seen_in = 0;
    /* If its parent is the tip, that is now free to mine on, unless the block is sent again. */
    block->doubted_at = is_on_tip(follower, block) ? -INFINITY : 0;
    if (!can_judge && !found_block_is_waiting(block) &&
        block_store_pass_over(follower->store, follower->node, block))
        return;
    block->is_recalled = false;
    if (++block->misses > EAGER_ROUNDS)
        block->check_at = now + fmin(exp2(block->misses), LONGEST_WAIT);
}

static void on_place(void *context, double now)
{
    struct block_follower *follower = context;
    const struct block_request *request = &follower->request;
    struct found_block *block = block_store_find(follower->store, request->hash);
    if (request->place == PLACE_UNSERVED) {
        follower->next_round_at = now + 1;
        recall_earlier_blocks(follower);
        return;
    }
    /* Another node may have had it sent again meanwhile. */
    if (block && found_block_is_waiting(block))
        block = NULL;
    if (block && request->place == PLACE_ON_CHAIN) {
        follower->tip_height = request->height + request->confirmations - 1;
        note_on_chain(follower, block, request->height, now);
    } else if (block) {
        note_off_chain(follower, block, now);
    }
    ask_next(follower, now);
}

struct block_follower *block_follower_open(struct block_store *store, struct block_node *node)
{
    struct block_follower *follower = memory_new(sizeof *follower);
    follower->store = store;
    follower->node = node;
    follower->request = (struct block_request){.node = node, .done = on_place, .context = follower};
    return follower;
}

/* A block that keeps us from mining on the tip stays in doubt until the node has said where it is.
 */
static void pursue_doubts(struct block_follower *follower, const uint8_t tip[HASH_SIZE], double now)
{
    const struct block_list *list = &follower->store->list;
    for (size_t i = 0; i < list->count; i++) {
        struct found_block *block = list->blocks[i];
        if (block->doubted_at <= 0 || memcmp(found_block_parent(block), tip, HASH_SIZE) != 0 ||
            block_store_node_for(follower->store, block) != follower->node)
            continue;
        block->doubted_at = now;
        block->check_at = 0;
        follower->next_round_at = fmin(follower->next_round_at, now + 1);
    }
}

void block_follower_tick(struct block_follower *follower, const uint8_t tip[HASH_SIZE], double now)
{
    pursue_doubts(follower, tip, now);
    bool has_news =
        memcmp(follower->tip, tip, HASH_SIZE) != 0 || follower->loaded != follower->store->loaded;
    if (follower->request.call || (now < follower->next_round_at && !has_news))
        return;
    memcpy(follower->tip, tip, HASH_SIZE);
    follower->loaded = follower->store->loaded;
    follower->round = ++follower->store->rounds;
    follower->next_round_at = now + ROUND_INTERVAL;
    follower->has_anchor = false;
    ask_next(follower, now);
}

void block_follower_close(struct block_follower *follower)
{
    follower->node->calls->cancel(&follower->request);
    recall_earlier_blocks(follower);
    free(follower);
}
