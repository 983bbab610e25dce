/* On a test network, a block must hold the transactions that were sent before its search began.
 *
 * Bitcoin Core keeps one template for all of its callers. On a still tip it makes a new one only
 * once the old is over 5 s old. So we avoid asking for a template shortly before we need one. If
 * someone else has asked, the template falls short of the mempool, and we wait for the next. */
#pragma once

#include "daemon/chain/template.h"
#include "daemon/sources/node/node.h"

enum {
    /* Seconds after which Core has certainly given up a template. It counts in whole seconds. */
    MEMPOOL_WAIT_LONGEST = 7
};

/* It starts zeroed. */
struct mempool_wait {
    bool is_waiting;
    double since;
    /* What the last wait did not bring: the block is full, or the fees are too low. */
    double left_out, left_out_fees;
};

/* Compares a template with the mempool in the node's report, and sets `is_waiting`. */
void mempool_wait_weigh(struct mempool_wait *wait, const struct node *node,
                        const struct block_template *template, double now);
