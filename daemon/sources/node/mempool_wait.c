#include "daemon/sources/node/mempool_wait.h"

#include <math.h>

/* The fees show a replacement, which leaves the count as it was. */
void mempool_wait_weigh(struct mempool_wait *wait, const struct node *node,
                        const struct block_template *template, double now)
{
    const struct chain *chain = node->identity.chain;
    double coin = pow(10, chain == &chain_unknown ? 8 : chain->decimals);
    double missing = node->report.mempool_size - (double)template->transaction_count;
    double missing_fees = round(node->report.mempool_fees * coin) - template->fees;
    bool is_short = (missing > 0 || missing_fees > 0) &&
                    (missing != wait->left_out || missing_fees != wait->left_out_fees);
    if (!wait->is_waiting)
        wait->since = now;
    wait->is_waiting = is_short && now - wait->since < MEMPOOL_WAIT_LONGEST;
    if (!is_short || wait->is_waiting)
        return;
    wait->left_out = missing;
    wait->left_out_fees = missing_fees;
    source_notice(&node->setup.listener, LOG_LEVEL_INFO,
                  "its template leaves out some of its mempool; mining without those transactions");
}
