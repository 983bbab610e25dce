/* How the pace of blocks moves the difficulty, on a chain that retargets as Bitcoin does.
 *
 * After each period of 2,016 blocks, the difficulty is multiplied by two weeks over the time from
 * the period's first block to its last. The factor is 4 at most, and a quarter at least. */
#pragma once

#include <stdint.h>

/* The least seconds from one block's time to the next's at which the next retarget leaves
 * `difficulty` at or under `limit`, or lowers it as far as one retarget can. It is 0 if any pace
 * will do. */
double retarget_spacing(double difficulty, double limit);

/* A chain that one miner extends alone. */
struct retarget_pace {
    double difficulty;
    uint32_t height; /* of the next block */
    double hashrate;
    double interval; /* seconds of rest before the search for each block */
};

struct retarget_forecast {
    double difficulty;
    double seconds; /* until then; 0 if it will rise no further */
};

/* Follows a pace until the difficulty is within a tenth of where it settles, or for a year. The
 * difficulty is above 0. */
struct retarget_forecast retarget_forecast(struct retarget_pace pace);
