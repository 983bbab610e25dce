/* One GPU's context, with the kernel's modules. Nothing is released: a worker has one card for its
 * whole life, and any failure ends it, since only a new process clears a sticky error. */
#pragma once

#include "cuda/kernel/kernel.h"
#include "cuda/nvidia/catalog.h"

struct card {
    struct driver driver;
    struct nvml nvml;
    struct gpu_info info;
    CUcontext context;

    /* The kernel's stop word: on the device, and the pinned copy that is sent there. */
    CUdeviceptr stop;
    uint32_t *generation;
    CUstream stop_stream;
};

/* A variant that is ready to launch. */
struct card_kernel {
    const struct kernel_variant *variant;
    CUfunction function;
    double hashrate; /* hashes a second, or 0 until it is timed */
};

/* Loads the driver, finds the GPU with this UUID, and makes its context current in the calling
 * thread. Fails with the cause if the GPU cannot mine. */
bool card_open(struct card *card, const char *uuid, struct error *error);

/* Returns the image of a variant that this card and its driver run, or NULL if there is none. */
const struct kernel_image *card_image(const struct card *card,
                                      const struct kernel_variant *variant);

/* Loads the module of `kernel->variant`. The driver compiles one that is PTX for this card. */
bool card_load(const struct card *card, struct card_kernel *kernel, struct error *error);

/* Makes every launch so far end as soon as its running blocks have, and does not wait for that. */
bool card_stop_launches(struct card *card, struct error *error);
