/* Sends the store's waiting blocks to a node, until it gives a verdict. A block is accepted only
 * once the node shows it on its best chain, where the node can be asked. */
#pragma once

#include "daemon/blocks/block_store.h"

/* `node` is attached to the store, and outlives the submitter. */
struct block_submitter *block_submitter_open(struct block_store *store, struct block_node *node);

/* Sends the blocks that are ready, and are this node's to send. */
void block_submitter_send(struct block_submitter *submitter, double now);

/* The blocks that have no verdict yet stay in the store. */
void block_submitter_close(struct block_submitter *submitter);
