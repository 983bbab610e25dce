#include "cuda/tuning/timing.h"

#include "common/bytes.h"
#include "common/clock.h"
#include "common/memory.h"

#include <math.h>

/* Several launches fit in the 40 ms of a variant's first trial at a start. */
static const double launch_seconds = 0.008;

enum {
    /* One hash in 2^24 is a hit: some hundreds a second, which cost the host nothing to check. */
    TIMING_THRESHOLD = 255,
    /* This is long enough for a shared card, and ends before the daemon gives up on the worker. */
    HANG_SECONDS = 10,
};

bool timing_open(struct timing *timing, const struct card *card, struct error *error)
{
    *timing = (struct timing){.threshold = TIMING_THRESHOLD};
    for (size_t i = 0; i < COUNT_OF(timing->launches); i++)
        if (!launch_open(&timing->launches[i], card, error))
            return false;
    return waiter_start(&timing->waiter, card, error);
}

void timing_close(const struct timing *timing)
{
    waiter_stop(&timing->waiter);
}

static bool start(struct timing *timing, struct launch *launch, const struct card_kernel *kernel,
                  const struct work *work, struct error *error)
{
    timing->is_broken =
        !launch_start(launch, kernel, work, error) || !waiter_add(&timing->waiter, launch, error);
    return !timing->is_broken;
}

static bool fail_self_test(const struct launch *launch, struct error *error)
{
    return error_set(error,
                     "it computes wrongly: kernel %s failed the self-test; look at its cooling, "
                     "power and overclocking",
                     launch->kernel.variant->name);
}

/* Waits for a launch, and fails unless it did all of its hashes and each of its hits is right. */
static bool finish(struct timing *timing, struct launch *launch, struct error *error)
{
    timing->is_broken = !waiter_take(&timing->waiter, HANG_SECONDS, error);
    if (timing->is_broken)
        return false;
    for (struct hit hit; launch_take_hit(launch, &hit);)
        if (!launch_hit_is_right(launch, hit))
            return fail_self_test(launch, error);
    uint64_t hashes;
    return launch_finish(launch, &hashes, error) &&
           (hashes == work_hashes(&launch->work) || fail_self_test(launch, error));
}

bool timing_load(struct timing *timing, struct card_kernel *kernel, struct error *error)
{
    struct launch *launch = timing->launches;
    struct hit answer;
    struct work work = work_known_answer(&answer);
    if (kernel->variant->max_versions == 1) {
        bytes_store_le32(work.header + HEADER_VERSION, answer.version);
        work.version_mask = 0;
        work.version_count = 1;
    }
    /* The answer is the only right hit in this work. */
    return card_load(launch->card, kernel, error) && start(timing, launch, kernel, &work, error) &&
           finish(timing, launch, error) &&
           (launch->hits_taken == 1 || fail_self_test(launch, error));
}

/* Each launch is sized by the rate so far. */
bool timing_run(struct timing *timing, struct card_kernel *kernel, double seconds,
                struct error *error)
{
    const size_t overlap = COUNT_OF(timing->launches);
    struct work work = {.version_mask = HEADER_ROLLING_MASK,
                        .version_count = kernel->variant->max_versions,
                        .threshold = timing->threshold};
    double began = clock_now(), best = kernel->hashrate;
    timing->hashes = timing->hits = 0;
    size_t started = 0;
    for (size_t ended = 0; ended == 0 || ended < started; ended++) {
        while (started < ended + overlap && (started == 0 || clock_now() - began < seconds)) {
            struct launch *next = &timing->launches[started++ % overlap];
            bytes_store_le32(work.header + HEADER_TIME, (uint32_t)started); /* for other hits */
            work.nonce_count = WORK_NONCES;
            work.nonce_count = launch_size(next->card, kernel, &work, launch_seconds);
            if (!start(timing, next, kernel, &work, error))
                return false;
        }
        struct launch *oldest = &timing->launches[ended % overlap];
        if (!finish(timing, oldest, error)) {
            /* The next variant must not meet the launch that is still under way. */
            struct error unused;
            if (!timing->is_broken && started > ended + 1)
                finish(timing, &timing->launches[(ended + 1) % overlap], &unused);
            return false;
        }
        timing->hashes += work_hashes(&oldest->work);
        timing->hits += oldest->hits_taken;
        kernel->hashrate = (double)timing->hashes / (clock_now() - began);
    }
    kernel->hashrate = fmax(kernel->hashrate, best);
    return true;
}
