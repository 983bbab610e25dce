/* Tuning results in the state folder: a file for each model of GPU (docs/state.md). A folder that
 * hangs holds up a read or a write for two seconds, and the call then fails.
 *
 * The file holds only rates that were measured. A failure is never stored, since it may pass, and
 * says nothing about the other cards of that model. */
#pragma once

#include "cuda/card.h"

/* The hashes a second of each of kernel_variants, or 0 for one that has not been timed. */
struct tuning_rates {
    double of[KERNEL_MAX_VARIANTS];
};

/* Returns false, and leaves every rate 0, if the file is missing or corrupt, or is for another
 * driver or build. */
bool tuning_cache_read(struct tuning_rates *out, const char *state_dir, const struct gpu_info *gpu);

/* Does the same from the lines after a file's heading. */
bool tuning_cache_decode(struct tuning_rates *out, const char *lines);

/* Replaces the file of this model of GPU, and makes the folder if it is missing. */
bool tuning_cache_write(const struct tuning_rates *rates, const char *state_dir,
                        const struct gpu_info *gpu, struct error *error);
