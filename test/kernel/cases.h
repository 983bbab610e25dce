/* The kernel's tests, shared by the host build and the real card. */
#pragma once

#include "cuda/kernel/kernel.h"

#include <stdalign.h>

enum {
    /* A case may make a hit of every hash in the largest block, which has 2^16 of them. */
    TRIAL_MAX_HITS = 1 << 17
};

/* One launch with all the memory that it may touch. */
struct trial {
    const struct kernel_variant *variant;
    struct kernel_arguments arguments;
    alignas(16) struct kernel_table table;
    struct kernel_counters counters;
    uint32_t stop;
    struct kernel_hit hits[TRIAL_MAX_HITS];
};

/* Points the arguments into a copy of the launch that lies at `address`. */
void trial_place(struct trial *trial, uint64_t address);

/* Runs the launch to its end and leaves its counters and hits in it. Each test program has its own.
 */
void trial_run(struct trial *trial);

/* Runs every case on one variant, and returns the number that failed. */
int run_kernel_cases(const struct kernel_variant *variant);
