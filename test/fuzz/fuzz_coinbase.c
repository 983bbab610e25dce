/* Any bytes as a job's coinbase. */
#include "daemon/chain/payout.h"
#include "test/fuzz/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct pool_config pool = {.user = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"};
    struct job job = {
        .version = 0x20000000,
        .coinbase = data,
        .coinbase_size = size,
        .extranonce_offset = size / 2,
        .extranonce_size = size / 16,
    };
    struct payout payout = {0};
    payout_inspect(&payout, &job, &pool);
    if (payout.paid > payout.reward || payout.reward > INT64_MAX ||
        (payout.is_solo && !payout.decoded))
        abort();
    return 0;
}
