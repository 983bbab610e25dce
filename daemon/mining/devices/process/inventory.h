/* The machine's GPUs, as a short-lived child process finds them. */
#pragma once

#include "common/worker/message.h"
#include "config/config.h"

struct inventory {
    size_t count;
    struct gpu_info gpus[CONFIG_MAX_GPUS];
};

/* Lists the selected GPUs, in nvidia-smi's order. It fails with the exact cause if there is no GPU,
 * or a named one is missing. A selection of none succeeds, and loads no driver. This blocks, and
 * may be called from any thread. */
bool inventory_take(struct inventory *out, const struct gpu_selection *selection,
                    struct error *error);

/* Lists the GPUs that `config` mines on. Where it takes all there are and has CPU threads too,
 * having none is no failure: `error` then says why there is none, and is empty otherwise. */
bool inventory_for_mining(struct inventory *out, const struct config *config, struct error *error);

/* Returns the limits that `config` gives this GPU. */
struct gpu_limits inventory_limits(const struct config *config, const struct gpu_info *gpu);

/* Returns the CPU as a device, with a name and no UUID. */
struct gpu_info inventory_describe_cpu(unsigned threads);
