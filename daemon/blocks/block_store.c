#include "daemon/blocks/block_store.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/base/events/events.h"
#include "daemon/chain/block.h"
#include "daemon/chain/coinbase.h"

#include <stdlib.h>
#include <string.h>

/* Seconds. A block is written before it is sent, so that no crash leaves a block on the chain that
 * has no record. That takes about a millisecond, and a slow disk is given no more than this. */
static const double writing_time = 0.1;

enum {
    /* Seconds for which a block that was seen on the best chain keeps us off its parent. It covers
     * a template that was on its way, and ends by itself where a node cannot be asked again. */
    SIGHTING_TIME = 10
};

static const char waiting_reason[] = "it is waiting for a node of its chain";

static void publish(const struct found_block *block, double now)
{
    char hash[HEX_SIZE(HASH_SIZE)];
    struct units_text reward = found_block_reward(block);
    bool is_well = block->state <= BLOCK_CONFIRMED;
    PUBLISH(now, EVENT_BLOCK, hex_encode_hash(hash, block->share.hash), block->reason, !is_well,
            .block = {block->source, block_state_name(block->state), reward.text, block->height,
                      block->is_from_earlier_run});
}

static void mark_unsaved(const struct block_store *store, struct found_block *block, unsigned parts)
{
    if (!store->save)
        return;
    block->unsaved |= parts;
    store->save(store->disk);
}

static void describe_node_block(struct found_block *block, const struct job *job)
{
    const struct block_template *template = template_of(job);
    char *hex = block_serialize(job, block->share.header, block->share.extranonce);
    block->data = block_data_new(template->recipe.node_url, template->work_id, hex);
    free(hex);
    block->is_from_node = true;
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
    block->send_at = store->save ? now + writing_time : now;
    text_copy(block->source, sizeof block->source, finding->pool);
    if (template_of(job))
        describe_node_block(block, job);
    else
        describe_pool_block(block, job);
    block_list_add(&store->list, block);
    mark_unsaved(store, block, BLOCK_PART_LINE | (block->data ? BLOCK_PART_FILE : 0));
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

bool block_store_wants(const struct block_store *store, const uint8_t parent[HASH_SIZE], double now)
{
    uint64_t expected = store->accepted;
    for (size_t i = store->list.count; i--;) {
        const struct found_block *block = store->list.blocks[i];
        bool is_waiting = found_block_is_waiting(block);
        expected += is_waiting && !block->is_from_earlier_run;
        if ((is_waiting || now < block->seen_until) &&
            memcmp(block->share.header + HEADER_PREVIOUS_HASH, parent, HASH_SIZE) == 0)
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
    for (size_t i = store->list.count; i--;)
        if (memcmp(store->list.blocks[i]->share.hash, hash, HASH_SIZE) == 0)
            return store->list.blocks[i];
    return NULL;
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

void block_store_set_state(struct block_store *store, struct found_block *block,
                           enum block_state state, const char *reason, double now)
{
    char clean[BLOCK_REASON_SIZE];
    if (state == block->state && strcmp(text_copy(clean, sizeof clean, reason), block->reason) == 0)
        return;
    bool was_good = block_state_is_good(block->state);
    bool was_waiting = found_block_is_waiting(block);
    block_list_set_state(&store->list, block, state, reason, clock_unix());
    if (!block_state_is_good(state))
        block->seen_until = 0;
    else if (was_waiting)
        block->seen_until = now + SIGHTING_TIME;
    count(store, block, was_good);

    bool is_judged_now = was_waiting && !found_block_is_waiting(block);
    if (is_judged_now)
        block->passed_over = 0;
    mark_unsaved(store, block, BLOCK_PART_STATE_LINE | (is_judged_now ? BLOCK_PART_FILE : 0));
    publish(block, now);
    if (is_judged_now && store->judged)
        store->judged(store->owner, block);
}

void block_store_confirm(struct block_store *store, const struct block_node *node,
                         struct found_block *block, uint32_t confirmations, double now)
{
    bool has_changed = confirmations != block->confirmations;
    block->identity = *node->identity;
    block->confirmations = confirmations;
    bool is_mature = confirmations >= chain_mature_confirmations(node->identity);
    block_store_set_state(store, block, is_mature ? BLOCK_CONFIRMED : BLOCK_ACCEPTED, "", now);
    if (has_changed)
        mark_unsaved(store, block, BLOCK_PART_STATE_LINE);
}

void block_store_load(struct block_store *store, struct block_list *loaded, double now)
{
    /* A disk that was slow to answer may have the blocks of this run too. */
    size_t kept = 0;
    for (size_t i = 0; i < loaded->count; i++) {
        struct found_block *block = loaded->blocks[i];
        if (block_store_find(store, block->share.hash)) {
            loaded->by_state[block->state]--;
            found_block_free(block);
        } else {
            block->is_from_earlier_run = true;
            loaded->blocks[kept++] = block;
        }
    }
    loaded->count = kept;
    struct block_list *list = &store->list;
    for (size_t i = 0; i < list->count; i++) {
        block_list_add(loaded, list->blocks[i]);
        list->by_state[list->blocks[i]->state]--;
    }
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        loaded->by_state[state] += list->by_state[state];
    free(list->blocks);
    *list = *loaded;
    *loaded = (struct block_list){0};

    for (size_t i = 0; i < kept; i++) {
        struct found_block *block = list->blocks[i];
        if (block->data && block_state_lacks_verdict(block->state))
            block_store_set_state(store, block, BLOCK_UNANSWERED, waiting_reason, now);
        else if (block->state == BLOCK_FOUND || block->state == BLOCK_SUBMITTED)
            block_store_set_state(store, block, BLOCK_UNANSWERED,
                                  "hashwarp ended before its verdict came", now);
    }
}

static void have_sent(struct block_store *store, struct found_block *block, double now)
{
    const struct block_node *node = block_store_node_for(store, block);
    if (node)
        node->wake(node->context, now);
    else if (block->state != BLOCK_UNANSWERED)
        block_store_set_state(store, block, BLOCK_UNANSWERED, waiting_reason, now);
}

void block_store_release(struct block_store *store, struct found_block *block, double now)
{
    if (block->state != BLOCK_FOUND || !block->data)
        return;
    block->send_at = now;
    have_sent(store, block, now);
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
    const char *ours = block->identity.first_block, *theirs = node->identity->first_block;
    return !*ours || !*theirs || strcmp(ours, theirs) == 0;
}

bool block_node_owns(const struct block_node *node, const struct found_block *block)
{
    return block->is_from_node && may_be_of_its_chain(node, block) &&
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

void block_store_tick(struct block_store *store, double now)
{
    for (size_t i = 0; i < store->list.count; i++) {
        struct found_block *block = store->list.blocks[i];
        if (found_block_is_ready(block, now))
            have_sent(store, block, now);
        if (!found_block_is_waiting(block) &&
            !((block->unsaved | block->saving) & BLOCK_PART_FILE)) {
            free(block->data);
            block->data = NULL;
        }
    }
    block_list_trim(&store->list);
}

void block_store_free(struct block_store *store)
{
    block_list_free(&store->list);
}
