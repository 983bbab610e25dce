/* Sends a block to a node, asks where one stands on its chain, and reads the node's replies. */
#pragma once

#include "daemon/blocks/block_node.h"

/* They serve the `entry` of a struct node. */
extern const struct block_node_calls node_block_calls;
