#include "daemon/blocks/block_store.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/base/events/events.h"
#include "daemon/chain/block.h"
#include "daemon/chain/coinbase.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Seconds for which we stay off a tip although an accepted block of ours is on top of it.
     * Either the template is older than the block, or the node has lost the block and will be sent
     * it again. The block's own node is held until it says which. Any other may be of another
     * test chain, so its wait ends by itself. */
    DOUBT_TIME = 10
};

static const char waiting_reason[] = "it is waiting for a node of its chain";

static void publish(const struct found_block *block, double now)
{
    char hash[HEX_SIZE(HASH_SIZE)];
    struct chain_amount reward = found_block_reward(block);
    bool is_well = block->state <= BLOCK_ORPHANED && !block->is_fault;
    PUBLISH(now, EVENT_BLOCK, hex_encode_hash(hash, block->share.hash), block->reason, !is_well,
            .block = {block->source, block_state_name(block->state), reward.text, block->height,
                      block->is_from_earlier_run, block->identity.network});
}

static void save(const struct block_store *store, struct found_block *block)
{
    if (store->disk_calls)
        store->disk_calls->save(store->disk, block);
}

static void describe_node_block(struct found_block *block, const struct job *job)
{
    const struct block_template *template = template_of(job);
    char *hex = block_serialize(job, block->share.header, block->share.extranonce);
    block->data = block_data_new(template->recipe.node_url, template->work_id, hex);
    free(hex);
    block->is_from_node = block->has_bytes = true;
    block->identity = template->recipe.identity;
    block->height = template->plan.height;
    block->reward = template->plan.payees[0].value;
}

static void describe_pool_block(struct found_block *block, const struct job *job)
{
    struct coinbase coinbase;
    if (!coinbase_decode(&coinbase, job->coinbase, job->coinbase_size, &(struct address){0}))
        return;
    block->reward = coinbase.reward;
    if (!coinbase_job_height(&block->height, job, coinbase.script))
        block->height = 0;
}

void block_store_add(struct block_store *store, const struct block_finding *finding, double now)
{
    const struct job *job = finding->job;
    if (template_of(job) && !block_store_wants(store, job->previous_hash, now))
        return;
    struct found_block *block = memory_new(sizeof *block);
    block->share = *finding->share;
    block->time = block->changed = clock_unix();
    block->identity.chain = &chain_unknown;
    text_copy(block->source, sizeof block->source, finding->pool);
    if (template_of(job))
        describe_node_block(block, job);
    else
        describe_pool_block(block, job);
    block_list_insert(&store->list, store->list.count, block);
    tallies_count(&store->tallies, block, 1);
    save(store, block);
    publish(block, now);
    if (!finding->has_pool)
        block_store_note_verdict(store, finding->share, VERDICT_STALE, "its pool had been removed",
                                 now);
    for (const struct block_node *node = store->nodes; node && block->data; node = node->next)
        node->wake(node->context, now);
}

static struct found_block *find_undecided(const struct block_store *store,
                                          const struct share *share)
{
    struct found_block *block = share->is_block ? block_store_find(store, share->hash) : NULL;
    return block && !block->is_from_node && block_state_lacks_verdict(block->state) ? block : NULL;
}

void block_store_note_sent(struct block_store *store, const struct share *share, double now)
{
    struct found_block *block = find_undecided(store, share);
    if (block && block->state == BLOCK_FOUND)
        block_store_set_state(store, block, BLOCK_SUBMITTED, "", now);
}

void block_store_note_verdict(struct block_store *store, const struct share *share,
                              enum verdict verdict, const char *reason, double now)
{
    static const enum block_state states[VERDICTS] = {
        [VERDICT_ACCEPTED] = BLOCK_ACCEPTED,     [VERDICT_REJECTED] = BLOCK_REJECTED,
        [VERDICT_STALE] = BLOCK_STALE,           [VERDICT_WITHHELD] = BLOCK_STALE,
        [VERDICT_UNANSWERED] = BLOCK_UNANSWERED,
    };
    struct found_block *block = find_undecided(store, share);
    if (block)
        block_store_set_state(store, block, states[verdict], reason, now);
}

void block_store_note_tip(struct block_store *store, const uint8_t hash[HASH_SIZE], double now)
{
    struct found_block *block = block_store_find(store, hash);
    if (block && !block->is_from_node && !block_state_is_good(block->state))
        block_store_set_state(store, block, BLOCK_ACCEPTED, "", now);
}

/* A block that this run has orphaned counts too, since it may have been judged by an old tip. */
static bool occupies_its_parent(const struct block_store *store, struct found_block *block,
                                double now)
{
    if (block->state != BLOCK_ACCEPTED &&
        (block->state != BLOCK_ORPHANED || block->is_from_earlier_run))
        return found_block_is_waiting(block);
    /* An earlier run may have mined it on another node's test chain with the same genesis block. */
    const struct block_node *node = block_store_node_for(store, block);
    if (block->is_from_earlier_run && !(node && block_node_owns(node, block)))
        return false;
    if (block->doubted_at == 0)
        block->doubted_at = now;
    return now - block->doubted_at < DOUBT_TIME;
}

bool block_store_wants(struct block_store *store, const uint8_t parent[HASH_SIZE], double now)
{
    uint64_t expected = store->accepted;
    for (size_t i = store->list.count; i--;) {
        struct found_block *block = store->list.blocks[i];
        expected += found_block_is_waiting(block) && !block->is_from_earlier_run;
        if (memcmp(found_block_parent(block), parent, HASH_SIZE) == 0 &&
            occupies_its_parent(store, block, now))
            return false;
    }
    return !store->goal || expected < store->goal;
}

bool block_store_is_sending(const struct block_store *store)
{
    for (size_t i = 0; i < store->list.count; i++) {
        const struct found_block *block = store->list.blocks[i];
        if (found_block_is_waiting(block) && !block->is_from_earlier_run &&
            block_store_node_for(store, block))
            return true;
    }
    return false;
}

struct found_block *block_store_find(const struct block_store *store, const uint8_t hash[HASH_SIZE])
{
    return block_list_find(&store->list, hash);
}

static void count(struct block_store *store, struct found_block *block, bool was_good)
{
    bool is_good = block_state_is_good(block->state);
    if (is_good == was_good || is_good == block->is_counted)
        return;
    block->is_counted = is_good;
    store->accepted = is_good ? store->accepted + 1 : store->accepted - 1;
    if (store->counted)
        store->counted(store->owner, block, is_good ? 1 : -1);
}

/* The event follows the save at once, so the block's notices are in the same transaction. */
static void change_state(struct block_store *store, struct found_block *block,
                         enum block_state state, const char *reason, bool is_fault, double now)
{
    char clean[BLOCK_REASON_SIZE];
    text_copy(clean, sizeof clean, reason);
    if (state == block->state && strcmp(clean, block->reason) == 0)
        return;
    bool was_good = block_state_is_good(block->state);
    bool has_verdict_now = found_block_is_waiting(block) && !block_state_lacks_verdict(state);
    tallies_count(&store->tallies, block, -1);
    block->state = state;
    tallies_count(&store->tallies, block, 1);
    block->changed = clock_unix();
    memcpy(block->reason, clean, sizeof clean);
    block->is_fault = is_fault;
    block->has_bytes &= state != BLOCK_CONFIRMED;
    if (!block_state_is_good(state))
        block->confirmations = 0;
    if (has_verdict_now)
        block->passed_over = 0;
    count(store, block, was_good);
    save(store, block);
    publish(block, now);
    if (has_verdict_now && !block->is_judged && store->judged)
        store->judged(store->owner, block);
    block->is_judged |= has_verdict_now;
}

void block_store_set_state(struct block_store *store, struct found_block *block,
                           enum block_state state, const char *reason, double now)
{
    change_state(store, block, state, reason, block_state_is_lost(state), now);
}

void block_store_note_reset(struct block_store *store, struct found_block *block, double now)
{
    change_state(store, block, BLOCK_ORPHANED,
                 "the node no longer has it, as after a reset of its test chain", false, now);
}

static bool is_same_identity(const struct chain_identity *a, const struct chain_identity *b)
{
    return a->chain == b->chain && strcmp(a->network, b->network) == 0 &&
           strcmp(a->genesis, b->genesis) == 0;
}

void block_store_confirm(struct block_store *store, const struct block_node *node,
                         struct found_block *block, uint32_t height, uint32_t confirmations,
                         double now)
{
    /* A pool's block has no chain, and may have no height, until a node knows it. */
    if (height != block->height || !is_same_identity(node->identity, &block->identity)) {
        tallies_count(&store->tallies, block, -1);
        block->identity = *node->identity;
        block->height = height;
        tallies_count(&store->tallies, block, 1);
        save(store, block);
    }
    bool has_tip_moved = confirmations && confirmations != block->confirmations;
    block->confirmations = confirmations;
    block->doubted_at = 0;
    if (has_tip_moved && store->disk_calls)
        store->disk_calls->save_tip(store->disk, block);
    bool is_mature = confirmations >= chain_mature_confirmations(node->identity);
    block_store_set_state(store, block, is_mature ? BLOCK_CONFIRMED : BLOCK_ACCEPTED, "", now);
}

void block_store_load(struct block_store *store, const struct found_block *stored, double now)
{
    if (block_store_find(store, stored->share.hash))
        return;
    struct found_block *block = memory_copy(stored, sizeof *block);
    block->is_from_earlier_run = true;
    block->is_judged = !block_state_lacks_verdict(block->state);
    size_t index = store->list.count;
    while (index && store->list.blocks[index - 1]->time > block->time)
        index--;
    block_list_insert(&store->list, index, block);
    store->loaded++;
    if (found_block_is_waiting(block)) {
        block_store_set_state(store, block, BLOCK_UNANSWERED, waiting_reason, now);
        save(store, block); /* which reads its bytes */
    } else if (block->state == BLOCK_FOUND || block->state == BLOCK_SUBMITTED) {
        block_store_set_state(store, block, BLOCK_UNANSWERED,
                              "hashwarp ended before its verdict came", now);
    }
}

void block_store_attach(struct block_store *store, struct block_node *node)
{
    uint64_t used = 0;
    struct block_node **link = &store->nodes;
    for (; *link; link = &(*link)->next)
        used |= (*link)->bit;
    node->bit = ~used & (used + 1); /* the lowest that is free; there are 32 pools at most */
    node->next = NULL;
    *link = node;
    /* What has waited out an outage goes at once. */
    for (size_t i = 0; i < store->list.count; i++)
        if (store->list.blocks[i]->state != BLOCK_FOUND)
            store->list.blocks[i]->send_at = 0;
}

void block_store_detach(struct block_store *store, struct block_node *node)
{
    struct block_node **link = &store->nodes;
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    for (size_t i = 0; i < store->list.count; i++)
        store->list.blocks[i]->passed_over = 0;
}

static bool may_be_of_its_chain(const struct block_node *node, const struct found_block *block)
{
    const char *ours = block->identity.genesis, *theirs = node->identity->genesis;
    return !*ours || !*theirs || strcmp(ours, theirs) == 0;
}

/* Forks share a genesis block, and an operator may move a name from one fork's node to another's.
 */
bool block_node_owns(const struct block_node *node, const struct found_block *block)
{
    const struct chain *ours = block->identity.chain, *theirs = node->identity->chain;
    return block->is_from_node && may_be_of_its_chain(node, block) &&
           (ours == theirs || ours == &chain_unknown || theirs == &chain_unknown) &&
           (strcmp(node->config->name, block->source) == 0 ||
            (block->data && strcmp(node->config->url.text, block->data->url) == 0));
}

const struct block_node *block_store_node_for(const struct block_store *store,
                                              const struct found_block *block)
{
    const struct block_node *other = NULL;
    for (const struct block_node *node = store->nodes; node; node = node->next) {
        if (block->passed_over & node->bit)
            continue;
        if (block_node_owns(node, block))
            return node;
        if (!other && may_be_of_its_chain(node, block))
            other = node;
    }
    return other;
}

bool block_store_pass_over(const struct block_store *store, const struct block_node *node,
                           struct found_block *block)
{
    block->passed_over |= node->bit;
    if (block_store_node_for(store, block))
        return true;
    block->passed_over = 0;
    return false;
}

bool block_store_is_ready(const struct block_store *store, const struct found_block *block,
                          double now)
{
    if (!found_block_is_waiting(block) || !block->data || block->is_being_sent ||
        now < block->send_at)
        return false;
    const struct found_block *parent = block_store_find(store, found_block_parent(block));
    return !parent || !found_block_is_waiting(parent);
}

void block_store_offer(struct block_store *store, struct found_block *block, double now)
{
    if (!block_store_is_ready(store, block, now))
        return;
    const struct block_node *node = block_store_node_for(store, block);
    if (node)
        node->wake(node->context, now);
    else if (block->state != BLOCK_UNANSWERED)
        block_store_set_state(store, block, BLOCK_UNANSWERED, waiting_reason, now);
}

void block_store_tick(struct block_store *store, double now)
{
    for (size_t i = 0; i < store->list.count; i++)
        block_store_offer(store, store->list.blocks[i], now);
    block_list_trim(&store->list, clock_unix());
}

void block_store_free(struct block_store *store)
{
    block_list_free(&store->list);
    tallies_free(&store->tallies);
}
