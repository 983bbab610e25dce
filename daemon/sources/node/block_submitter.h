/* Sends the store's waiting blocks to a node, until it gives a verdict. A block is accepted only
 * once the node shows it on its best chain, where the node can be asked. */
#pragma once

#include "daemon/sources/node/node.h"

/* `judged` is called after each verdict. */
struct block_submitter *block_submitter_open(struct node *node, void (*judged)(void *context),
                                             void *context);

/* Sends the blocks that are ready, and are this node's to send. */
void block_submitter_send(struct block_submitter *submitter, double now);

/* The blocks that have no verdict yet stay in the store. */
void block_submitter_close(struct block_submitter *submitter);
