/* The blocks that are in memory: the latest, and those about which something is left to do. The
 * database has all of them. */
#pragma once

#include "daemon/blocks/found_block.h"

enum {
    /* The latest blocks are kept whatever their state, to be shown. */
    BLOCK_LIST_SHOWN = 32,
    /* Among this many, one that is off the chain is kept in case a reorganisation revives it. */
    BLOCK_LIST_RECENT = 256,
    /* Beyond this many, an accepted block is no longer followed. It is eight times the longest
     * maturity, so only a chain on which we cannot tell maturity comes to it. */
    BLOCK_LIST_FOLLOWED = 4096,
    /* The latest confirmed block of this many sources is kept, to notice if it leaves the chain. */
    BLOCK_LIST_SOURCES = 2 * CONFIG_MAX_POOLS,
};

/* It starts zeroed. */
struct block_list {
    struct found_block **blocks; /* oldest first */
    size_t count;
};

/* The list takes the block, and puts it at `index`. */
void block_list_insert(struct block_list *list, size_t index, struct found_block *block);

/* Returns NULL if no block has this hash. */
struct found_block *block_list_find(const struct block_list *list, const uint8_t hash[HASH_SIZE]);

/* Frees the blocks and the bytes that need not be in memory. */
void block_list_trim(struct block_list *list, double unix_time);

void block_list_free(struct block_list *list);
