/* What a node tells of itself, beside its jobs. It is plain data, which the pool only passes on. */
#pragma once

#include "daemon/chain/chain.h"

struct node_facts {
    struct chain_identity identity; /* without a chain until a template has come */
    bool is_checked;                /* the node has passed a proposal of ours */
};
