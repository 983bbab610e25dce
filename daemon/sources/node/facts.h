/* What a node tells of itself, beside its jobs. It is plain data, which the pool only passes on. */
#pragma once

#include "daemon/chain/chain.h"

struct node_facts {
    struct chain_identity identity; /* without a chain until a template has come */
    bool is_checked;                /* the node has passed a proposal of ours */
    bool hides_sync;                /* it forbids the calls that would show a reindex */
    uint32_t height;                /* of the next block */
    double tip_age;                 /* in seconds */

    double block_interval; /* the rest before each block, by either of the keys that set one */
    double rest_until;     /* Unix; NAN unless it rests for that reason now */

    /* We alone decide this chain's pace, and nothing limits the difficulty to which that leads. */
    bool is_unlimited;
};
