#include "cuda/launch.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

/* This is sent to the device in one copy. The counters live there, since the GPU's atomics are not
 * promised to work on mapped memory. */
struct launch_input {
    struct kernel_counters counters;
    _Alignas(16) struct kernel_table table;
};

struct launch_memory {
    struct kernel_hit hits[LAUNCH_HIT_CAPACITY]; /* all ones until the GPU fills them */
    struct kernel_counters counters;             /* copied back */
    struct launch_input input;
};

bool launch_open(struct launch *launch, const struct card *card, struct error *error)
{
    const struct driver *driver = &card->driver;
    launch->card = card;
    return DRIVER_CALL(driver, error, cuStreamCreate, &launch->stream, CU_STREAM_NON_BLOCKING) &&
           DRIVER_CALL(driver, error, cuEventCreate, &launch->done,
                       CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING) &&
           DRIVER_CALL(driver, error, cuMemAlloc, &launch->input, sizeof(struct launch_input)) &&
           DRIVER_CALL(driver, error, cuMemHostAlloc, (void **)&launch->host, sizeof *launch->host,
                       CU_MEMHOSTALLOC_DEVICEMAP) &&
           DRIVER_CALL(driver, error, cuMemHostGetDevicePointer, &launch->mapped_hits, launch->host,
                       0);
}

uint64_t launch_size(const struct card *card, const struct card_kernel *kernel,
                     const struct work *work, double seconds)
{
    double block = (double)kernel->variant->threads * kernel->variant->nonces_per_thread;
    double blocks = fmin(ceil(kernel->hashrate * seconds / work->version_count / block),
                         card->info.max_blocks_per_grid);
    double for_hits =
        LAUNCH_HIT_CAPACITY / 4.0 * 0x1p32 / (work->threshold + 1.0) / work->version_count;
    return (uint64_t)fmin(fmin(fmax(blocks, 1) * block, for_hits), (double)work->nonce_count);
}

bool launch_start(struct launch *launch, const struct card_kernel *kernel, const struct work *work,
                  struct error *error)
{
    const struct driver *driver = &launch->card->driver;
    struct launch_memory *host = launch->host;
    struct kernel_arguments arguments = {
        .table = launch->input + offsetof(struct launch_input, table),
        .counters = launch->input,
        .hits = launch->mapped_hits,
        .stop = launch->card->stop,
        .nonce_count = work->nonce_count,
        .nonce_first = work->nonce_first,
        .threshold = work->threshold,
        .hit_capacity = LAUNCH_HIT_CAPACITY,
        .generation = *launch->card->generation,
    };
    uint32_t versions[KERNEL_MAX_VERSIONS];
    for (uint32_t i = 0; i < work->version_count; i++)
        versions[i] = work_version(work, i);
    kernel_prepare(&arguments, &host->input.table, work->header, versions, work->version_count);
    host->input.counters = (struct kernel_counters){0};
    memset(host->hits, 0xff, sizeof host->hits);
    launch->kernel = *kernel;
    launch->work = *work;
    launch->hits_taken = 0;

    void *parameters[] = {&arguments};
    return DRIVER_CALL(driver, error, cuMemcpyHtoDAsync, launch->input, &host->input,
                       sizeof host->input, launch->stream) &&
           DRIVER_CALL(driver, error, cuLaunchKernel, kernel->function,
                       kernel_grid(kernel->variant, work->nonce_count), 1, 1,
                       kernel->variant->threads, 1, 1, 0, launch->stream, parameters, NULL) &&
           DRIVER_CALL(driver, error, cuMemcpyDtoHAsync, &host->counters, launch->input,
                       sizeof host->counters, launch->stream) &&
           DRIVER_CALL(driver, error, cuEventRecord, launch->done, launch->stream);
}

/* A slot is written and read in one access and points to nothing else, so no fence is needed. Slots
 * may fill out of turn, by microseconds; the later ones then wait for the next call. */
bool launch_take_hit(struct launch *launch, struct hit *out)
{
    if (launch->hits_taken == LAUNCH_HIT_CAPACITY)
        return false;
    struct kernel_hit hit;
    __atomic_load(&launch->host->hits[launch->hits_taken], &hit, __ATOMIC_ACQUIRE);
    if (hit.version_index == UINT32_MAX)
        return false;
    launch->hits_taken++;
    *out = (struct hit){work_version(&launch->work, hit.version_index), hit.nonce};
    return true;
}

bool launch_hit_is_right(const struct launch *launch, struct hit hit)
{
    uint8_t header[HEADER_SIZE], hash[HASH_SIZE];
    return work_verify(&launch->work, hit, header, hash);
}

bool launch_finish(const struct launch *launch, uint64_t *hashes, struct error *error)
{
    const struct kernel_counters *counters = &launch->host->counters;
    *hashes = counters->hashes;
    if (counters->hits > LAUNCH_HIT_CAPACITY)
        return error_set(error, "it computes wrongly: one launch overflowed its buffer of %d hits",
                         LAUNCH_HIT_CAPACITY);
    return counters->hits == launch->hits_taken ||
           error_set(error, "it computes wrongly: one launch counted %u hits and stored %u",
                     (unsigned)counters->hits, launch->hits_taken);
}
