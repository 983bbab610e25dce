/* The sums over every run that has used one state folder. */
#pragma once

#include <stdint.h>

struct lifetime {
    double seconds, hashes;
    uint64_t accepted, rejected, stale;
    uint64_t blocks; /* accepted or confirmed, by the blocks' own records */
    double best_share;
};
