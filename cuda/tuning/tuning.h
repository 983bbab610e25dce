/* Choosing the kernel's variants for a card. None may be assumed: what is fastest on one card is
 * many times slower on another.
 *
 * A variant is used only if it loads, passes the self-test and is timed fastest. The first pair of
 * variants must pass, or else the card is at fault. Any other variant that fails is left out for
 * the life of this process, and the daemon is told. It decides when to try that variant again. */
#pragma once

#include "cuda/tuning/cache.h"

enum tuning_use {
    TUNING_MANY_VERSIONS,
    TUNING_ONE_VERSION,
    TUNING_USES
};

struct tuning {
    /* The caller sets these. */
    const struct card *card;
    int descriptor;        /* for timings and warnings */
    const char *state_dir; /* where the rates are stored, or "" */
    uint32_t left_out;     /* a bit for each of kernel_variants that must not be run */

    struct tuning_rates rates;
    /* Only those that have passed the self-test have a `variant`. */
    struct card_kernel kernels[KERNEL_MAX_VARIANTS];
    /* If a launch has failed or hung, this says how. Nothing more can run in this process then. */
    struct error breakdown;
};

/* Loads the fastest variants by the stored rates. It first times, briefly, those that have no rate
 * and may be the fastest. */
bool tuning_start(struct tuning *tuning, struct error *error);

/* Times every variant anew, for about `seconds` in all, and stores the rates. */
bool tuning_measure(struct tuning *tuning, double seconds, struct error *error);

/* Returns the fastest kernel that is loaded and not left out. */
struct card_kernel *tuning_kernel(struct tuning *tuning, enum tuning_use use);

/* Leaves a variant out, and tells the daemon the reason, if it is machine code. The fastest PTX is
 * always loaded beside that, and takes over. A fault in any other variant is blamed on the card. */
void tuning_fall_back(struct tuning *tuning, const struct kernel_variant *variant,
                      const char *reason);

/* Sends a READY or a VARIANT. */
void tuning_send(const struct tuning *tuning, enum message_type type,
                 const struct card_kernel *kernel);
