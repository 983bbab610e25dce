/* What the parts of the fake libcuda.so.1 share. */
#pragma once

#include "cuda/kernel/kernel.h"
#include "test/fake_cuda/rig.h"

#include <cuda.h>

/* Ends the calling function, as the driver would, without a context or after a sticky error. */
#define NEED_CONTEXT()                                                                             \
    do {                                                                                           \
        CUresult state = context_state();                                                          \
        if (state != CUDA_SUCCESS)                                                                 \
            return state;                                                                          \
    } while (0)

CUresult context_state(void);
int context_gpu(void);

/* Every later call fails with this. */
CUresult context_poison(CUresult error);

/* Where a range of device addresses really is. NULL unless it lies within one allocation. */
void *memory_resolve(CUdeviceptr address, size_t size);

bool memory_is_pinned(const void *host, size_t size);

/* Lets the host see a hit in mapped memory, as one store. */
void memory_publish(CUdeviceptr address, struct kernel_hit hit);

/* A launch, with its device addresses resolved. */
struct kernel_launch {
    const struct kernel_variant *variant;
    const struct kernel_arguments *arguments;
    const struct kernel_table *table;
    const uint32_t *stop;
    struct kernel_counters *counters;
    bool is_blind, is_wrong; /* it reports no hit; it reports each with another nonce */
    bool is_idle;            /* it counts its hashes, and does none */
};

/* Returns false if the launch has been stopped. */
bool kernel_run_block(const struct kernel_launch *launch, uint32_t block);
