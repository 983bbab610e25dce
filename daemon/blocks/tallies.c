#include "daemon/blocks/tallies.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

/* Only its genesis block tells one unknown chain from another. */
static bool is_same_network(const struct chain_identity *a, const struct chain_identity *b)
{
    return a->chain == b->chain && strcmp(a->network, b->network) == 0 &&
           (a->chain != &chain_unknown || strcmp(a->genesis, b->genesis) == 0);
}

/* A run may take away a block that a run beside it added, so the sum stops at 0. */
static void add_within_range(uint64_t *sum, int64_t change)
{
    int64_t result;
    if (__builtin_add_overflow(*sum, change, &result))
        result = INT64_MAX;
    *sum = result < 0 ? 0 : (uint64_t)result;
}

void tallies_add(struct tallies *tallies, const struct chain_identity *identity,
                 enum block_state state, int64_t blocks, int64_t units)
{
    size_t i = 0;
    while (i < tallies->count && !is_same_network(&tallies->networks[i].identity, identity))
        i++;
    if (i == tallies->count) {
        tallies->networks = memory_resize(tallies->networks, (i + 1) * sizeof(struct tally));
        tallies->networks[tallies->count++] = (struct tally){.identity = *identity};
    }
    add_within_range(&tallies->networks[i].blocks[state], blocks);
    add_within_range(&tallies->networks[i].units[state], units);
    add_within_range(&tallies->by_state[state], blocks);
}

void tallies_count(struct tallies *tallies, const struct found_block *block, int change)
{
    int64_t units = block->is_from_node ? (int64_t)block->reward : 0;
    tallies_add(tallies, &block->identity, block->state, change, change * units);
}

uint64_t tally_good(const struct tally *tally)
{
    return tally->blocks[BLOCK_ACCEPTED] + tally->blocks[BLOCK_CONFIRMED];
}

uint64_t tallies_good(const struct tallies *tallies)
{
    return tallies->by_state[BLOCK_ACCEPTED] + tallies->by_state[BLOCK_CONFIRMED];
}

json_t *tallies_json(const struct tallies *tallies)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->networks[i];
        const struct chain_identity *identity = &tally->identity;
        uint64_t blocks = tally_good(tally);
        uint64_t confirmed = tally->units[BLOCK_CONFIRMED], maturing = tally->units[BLOCK_ACCEPTED];
        if (!blocks)
            continue;
        json_array_append_new(
            list, json_pack("{ss ss ss ss ss sI sI sI ss ss}", "coin", identity->chain->coin,
                            "network", identity->network, "chain", identity->chain->name,
                            "chain_title", identity->chain->title, "genesis", identity->genesis,
                            "blocks", (json_int_t)blocks, "confirmed_units", (json_int_t)confirmed,
                            "maturing_units", (json_int_t)maturing, "confirmed_text",
                            chain_amount(identity, confirmed).text, "maturing_text",
                            chain_amount(identity, maturing).text));
    }
    return list;
}

void tallies_free(struct tallies *tallies)
{
    free(tallies->networks);
    *tallies = (struct tallies){0};
}
