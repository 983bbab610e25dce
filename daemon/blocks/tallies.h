/* How many blocks are in each state over all runs, and what they have earned on each network. */
#pragma once

#include "daemon/blocks/found_block.h"

/* The blocks of one network of one chain, so test coins are never added to real ones. */
struct tally {
    struct chain_identity identity;
    uint64_t blocks[BLOCK_STATES];
    uint64_t units[BLOCK_STATES]; /* a pool's block pays the pool, and adds none */
};

/* It starts zeroed. */
struct tallies {
    struct tally *networks;
    size_t count;
    uint64_t by_state[BLOCK_STATES]; /* over all networks */
};

/* Adds blocks and their units, or takes them away if the numbers are negative. */
void tallies_add(struct tallies *tallies, const struct chain_identity *identity,
                 enum block_state state, int64_t blocks, int64_t units);

/* Adds (+1) or takes away (-1) one block, in its present state. */
void tallies_count(struct tallies *tallies, const struct found_block *block, int change);

/* These return how many blocks are accepted or confirmed, on one network and on all. */
uint64_t tally_good(const struct tally *tally);
uint64_t tallies_good(const struct tallies *tallies);

/* Returns `totals` as status and `hashwarp blocks --json` give it: an object for each network that
 * has an accepted or confirmed block. */
json_t *tallies_json(const struct tallies *tallies);

void tallies_free(struct tallies *tallies);
