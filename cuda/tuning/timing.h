/* Testing and timing one variant on the card. */
#pragma once

#include "cuda/waiter.h"

/* Two launches overlap, as in mining. */
struct timing {
    struct launch launches[2];
    struct waiter waiter;
    /* timing_run searches with this threshold, which may be changed after timing_open. */
    uint32_t threshold;
    /* These are the totals of the last timing_run. */
    uint64_t hashes, hits;
    /* A launch has failed or hung, after which no other can run. A wrong result is no such case. */
    bool is_broken;
};

/* Sets up the launches and starts their waiting thread. */
bool timing_open(struct timing *timing, const struct card *card, struct error *error);

/* Ends the waiting thread. The launches' memory stays with the card. */
void timing_close(const struct timing *timing);

/* Loads `kernel->variant`, and fails unless it finds a known block and nothing else near it. */
bool timing_load(struct timing *timing, struct card_kernel *kernel, struct error *error);

/* Runs a loaded kernel for about `seconds`, and raises its rate to what it did. Fails if any of the
 * hits that it finds on the way is wrong. */
bool timing_run(struct timing *timing, struct card_kernel *kernel, double seconds,
                struct error *error);
