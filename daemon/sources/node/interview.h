/* The questions that are put to a node once in a session: which chain it is on, and whether it may
 * be mined on at all. */
#pragma once

#include "daemon/sources/node/node.h"

/* The owner sets the first four fields and zeroes the rest. */
struct interview {
    struct node *node;
    struct rpc_call **slot; /* names each of the calls in turn */
    void (*done)(void *context, double now);
    void *context;

    size_t answers;
    const struct chain *candidate; /* whose own method is being tried */
    struct chain_evidence evidence;
    bool forbids_blocks;
    struct failure refusal; /* without a cause if it may be mined on */
};

/* Sets the node's identity and the interview's refusal, and calls `done`. If the node fails to
 * answer, it ends the source instead. */
void interview_start(struct interview *interview);
