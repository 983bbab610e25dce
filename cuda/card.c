#include "cuda/card.h"

#include "common/memory.h"
#include "common/text/text.h"

#include <stdlib.h>
#include <string.h>

static bool find_device(struct card *card, const char *uuid, CUdevice *device, struct error *error)
{
    size_t count, at = 0;
    struct catalog_entry *entries = catalog_read(&card->driver, &card->nvml, &count, error);
    if (!entries)
        return false;
    while (at < count && strcmp(entries[at].info.uuid, uuid) != 0)
        at++;
    if (at < count) {
        card->info = entries[at].info;
        *device = entries[at].device;
    }
    free(entries);
    return at < count ||
           error_set(error, "the driver no longer shows %s; see nvidia-smi and dmesg", uuid);
}

bool card_open(struct card *card, const char *uuid, struct error *error)
{
    const struct driver *driver = &card->driver;
    if (!driver_open(&card->driver, error))
        return false;
    nvml_open(&card->nvml);
    CUdevice device = 0;
    int mode = CU_COMPUTEMODE_DEFAULT;
    if (!find_device(card, uuid, &device, error) ||
        !DRIVER_CALL(driver, error, cuDeviceGetAttribute, &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
                     device))
        return false;
    if (mode == CU_COMPUTEMODE_PROHIBITED) /* the driver would only say "unknown error" */
        return error_set(error, "its compute mode is Prohibited; see nvidia-smi -q -d COMPUTE");
    if (*card->info.problem)
        return error_set(error, "%s", card->info.problem);

    /* By default a thread that waits for the GPU spins. A primary context always maps host memory,
     * and older drivers refuse the flag for that. */
    if (!DRIVER_CALL(driver, error, cuDevicePrimaryCtxSetFlags, device,
                     CU_CTX_SCHED_BLOCKING_SYNC) ||
        !DRIVER_CALL(driver, error, cuDevicePrimaryCtxRetain, &card->context, device) ||
        !DRIVER_CALL(driver, error, cuCtxSetCurrent, card->context) ||
        !DRIVER_CALL(driver, error, cuStreamCreate, &card->stop_stream, CU_STREAM_NON_BLOCKING) ||
        !DRIVER_CALL(driver, error, cuMemAlloc, &card->stop, sizeof *card->generation) ||
        !DRIVER_CALL(driver, error, cuMemHostAlloc, (void **)&card->generation,
                     sizeof *card->generation, 0))
        return false;
    *card->generation = 0;
    return card_stop_launches(card, error) &&
           DRIVER_CALL(driver, error, cuStreamSynchronize, card->stop_stream);
}

bool card_stop_launches(struct card *card, struct error *error)
{
    ++*card->generation;
    return DRIVER_CALL(&card->driver, error, cuMemcpyHtoDAsync, card->stop, card->generation,
                       sizeof *card->generation, card->stop_stream);
}

static bool load_module(const struct card *card, const void *image, CUmodule *module,
                        struct error *error)
{
    char log[640] = "", shown[sizeof log]; /* as much as fits in an error */
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; /* NOLINT(performance-no-int-to-ptr): by the API */
    CUresult result =
        card->driver.cuModuleLoadDataEx(module, image, COUNT_OF(options), options, values);
    if (driver_check(&card->driver, result, "cuModuleLoadDataEx", error))
        return true;
    size_t size = sizeof log;
    while (size && !log[size - 1])
        size--;
    return error_set(error, "%s; the compiler's log: %s", error->message,
                     size ? text_sanitize(shown, sizeof shown, log, size) : "empty");
}

const struct kernel_image *card_image(const struct card *card, const struct kernel_variant *variant)
{
    const struct gpu_info *gpu = &card->info;
    return kernel_find_image(variant, gpu->capability_major, gpu->capability_minor,
                             gpu->cuda_version);
}

bool card_load(const struct card *card, struct card_kernel *kernel, struct error *error)
{
    const struct kernel_variant *variant = kernel->variant;
    CUmodule module;
    int threads = 0;
    const struct kernel_image *image = card_image(card, variant);
    if (!image)
        return error_set(error, "this card and driver cannot run kernel %s", variant->name);
    if (!load_module(card, image->start, &module, error) ||
        !DRIVER_CALL(&card->driver, error, cuModuleGetFunction, &kernel->function, module,
                     variant->entry) ||
        !DRIVER_CALL(&card->driver, error, cuFuncGetAttribute, &threads,
                     CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function))
        return false;
    return (variant->threads <= (uint32_t)threads &&
            variant->threads <= card->info.max_threads_per_block) ||
           error_set(error, "it cannot run the %u threads a block that kernel %s needs",
                     variant->threads, variant->name);
}
