/* The sums over every run that has used one state folder. */
#pragma once

#include <stdint.h>

struct lifetime {
    double seconds, hashes;
    double energy_joules; /* of the GPUs that told theirs */
    uint64_t accepted, rejected, stale;
    uint64_t blocks; /* accepted or confirmed, by the blocks' own records */
    double best_share;
};
