/* A launch has a stream and memory of its own, so that several may overlap: the next
 * one's blocks fill the multiprocessors that the last one's tail leaves idle. */
#pragma once

#include "cuda/card.h"

enum {
    /* This is 32 KiB, which is cleared for each launch. A pool so easy that it would overflow gets
     * shorter launches: see launch_size. */
    LAUNCH_HIT_CAPACITY = 4096
};

struct launch {
    const struct card *card;
    CUstream stream;
    CUevent done;
    CUdeviceptr input, mapped_hits;
    struct launch_memory *host; /* pinned and mapped */

    /* These describe the launch that was last started. */
    struct card_kernel kernel;
    struct work work;
    uint32_t hits_taken;
};

/* Makes the stream and allocates the memory, which last as long as the card. */
bool launch_open(struct launch *launch, const struct card *card, struct error *error);

/* Returns the most nonces that one launch of `work` should take, to last about `seconds`. Keeps to
 * the card's limits, and leaves room for four times the hits that are to be expected. */
uint64_t launch_size(const struct card *card, const struct card_kernel *kernel,
                     const struct work *work, double seconds);

/* Queues the launch and returns. See cuda/waiter.h for waiting until it has ended. The work has no
 * more versions than the kernel takes. */
bool launch_start(struct launch *launch, const struct card_kernel *kernel, const struct work *work,
                  struct error *error);

/* Takes the next hit that the GPU has stored, whether or not the launch has ended. Returns false if
 * there is none yet. */
bool launch_take_hit(struct launch *launch, struct hit *out);

/* Hashes the hit's header on the CPU, and returns whether it meets the launch's threshold. */
bool launch_hit_is_right(const struct launch *launch, struct hit hit);

/* Gives the count of hashes, once the launch has ended and its hits are taken. Fails if a hit was
 * lost. */
bool launch_finish(const struct launch *launch, uint64_t *hashes, struct error *error);
