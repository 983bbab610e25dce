/* Asks a node whether it has caught up with its own chain.
 *
 * While Bitcoin Core reindexes, it answers every call as if its chain ended where the reindex has
 * got to, and on a test network it even gives templates. A block sent to it then is written over
 * its block files. So a session checks before it sends a block or takes a verdict, and again before
 * each template. The answers also fill in the node's report. */
#pragma once

#include "daemon/sources/node/node.h"

/* The owner sets the first four fields and zeroes the rest. */
struct sync_check {
    struct node *node;
    struct rpc_call **slot; /* names each of the check's calls in turn */
    void (*passed)(void *context, double now);
    void *context;

    bool is_loading;
};

/* Replaces any call that the slot names. If the node is not ready, this ends the source with the
 * node's progress as the reason. A node that has no method to tell passes. */
void sync_check_start(struct sync_check *check);
