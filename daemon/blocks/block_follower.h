/* Follows the blocks that have a verdict on a node's chain. After each new tip it goes through
 * those in memory in a "round", from the newest down, with one request at a time.
 *
 * Of a source's confirmed blocks, only the latest need be in memory: while that one is on the
 * chain, so are all the earlier ones. If it leaves, earlier ones are recalled from the disk. */
#pragma once

#include "daemon/blocks/block_store.h"

/* `node` is attached to the store, and outlives the follower. */
struct block_follower *block_follower_open(struct block_store *store, struct block_node *node);

/* Call it about ten times a second with the node's tip, while the node gives templates. A node that
 * gives none may be syncing, and would seem to lack blocks that it will have. */
void block_follower_tick(struct block_follower *follower, const uint8_t tip[HASH_SIZE], double now);

void block_follower_close(struct block_follower *follower);
