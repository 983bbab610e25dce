#include "cuda/nvidia/catalog.h"

#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "cuda/kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

/* The oldest that the PTX serves: see cuda/kernel/ptx.cmake. */
enum {
    OLDEST_CAPABILITY_MAJOR = 6,
    OLDEST_CUDA_VERSION = 12000,
};

static void find_problem(const struct driver *driver, struct gpu_info *gpu, bool can_map)
{
    struct error problem = {""};
    if (gpu->capability_major < OLDEST_CAPABILITY_MAJOR)
        error_format(&problem,
                     "its compute capability is %u.%u, and hashwarp needs %d.0 (Pascal) or more",
                     gpu->capability_major, gpu->capability_minor, OLDEST_CAPABILITY_MAJOR);
    else if (driver->version < OLDEST_CUDA_VERSION)
        driver_too_old(driver, gpu->driver, &problem);
    else if (!can_map)
        error_format(&problem, "it cannot map host memory, which the kernel reports hits in");
    text_copy(gpu->problem, sizeof gpu->problem, problem.message);
}

/* Returns the oldest CUDA version whose driver would let the card run its last kind of variant,
 * which is the fastest kind, or 0 if this driver does. */
static uint32_t find_better_driver(const struct gpu_info *gpu)
{
    uint32_t major = gpu->capability_major, minor = gpu->capability_minor;
    const struct kernel_variant *best = &kernel_variants[kernel_variant_count - 1];
    while (best > kernel_variants && !kernel_find_image(best, major, minor, UINT32_MAX))
        best--;
    const struct kernel_image *image = kernel_find_image(best, major, minor, UINT32_MAX);
    return image && image->oldest_driver > gpu->cuda_version ? image->oldest_driver : 0;
}

static bool describe(const struct driver *driver, const struct nvml *nvml, CUdevice device,
                     struct gpu_info *gpu, struct error *error)
{
    uint32_t domain, bus, slot, can_map;
    const struct {
        CUdevice_attribute name;
        uint32_t *value;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &gpu->capability_major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &gpu->capability_minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &gpu->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &gpu->max_threads_per_block},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &gpu->max_blocks_per_grid},
        {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, &gpu->has_watchdog},
        {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, &can_map},
        {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, &domain},
        {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, &bus},
        {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, &slot},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (!DRIVER_CALL(driver, error, cuDeviceGetAttribute, (int *)attributes[i].value,
                         attributes[i].name, device))
            return false;
    CUuuid uuid;
    if (!DRIVER_CALL(driver, error, cuDeviceGetName, gpu->name, sizeof gpu->name - 1, device) ||
        !DRIVER_CALL(driver, error, cuDeviceGetUuid_v2, &uuid, device))
        return false;
    char hex[HEX_SIZE(sizeof uuid)];
    hex_encode(hex, (const uint8_t *)uuid.bytes, sizeof uuid);
    /* The driver names an instance after its card, as in "NVIDIA A30 MIG 1g.6gb". */
    snprintf(gpu->uuid, sizeof gpu->uuid, "%s-%.8s-%.4s-%.4s-%.4s-%.12s",
             strstr(gpu->name, " MIG ") ? "MIG" : "GPU", hex, hex + 8, hex + 12, hex + 16,
             hex + 20);
    snprintf(gpu->pci_address, sizeof gpu->pci_address, "%04x:%02x:%02x.0", domain, bus & 0xff,
             slot & 0xff);
    gpu->cuda_version = (uint32_t)driver->version;
    nvml_driver_release(nvml, gpu->driver, sizeof gpu->driver);
    find_problem(driver, gpu, can_map);
    gpu->faster_cuda_version = *gpu->problem ? 0 : find_better_driver(gpu);
    return true;
}

static int compare(const void *left, const void *right)
{
    const struct gpu_info *a = &((const struct catalog_entry *)left)->info;
    const struct gpu_info *b = &((const struct catalog_entry *)right)->info;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    int by_length = (int)strlen(a->pci_address) - (int)strlen(b->pci_address);
    int by_address = by_length ? by_length : strcmp(a->pci_address, b->pci_address);
    return by_address ? by_address : strcmp(a->uuid, b->uuid);
}

/* nvidia-smi goes by PCI address. Only NVML also counts the GPUs that are hidden from CUDA. MIG
 * instances of one card share its number there, so with those all are numbered afresh. */
static void number(struct catalog_entry *entries, size_t count, const struct nvml *nvml)
{
    bool knows_all = true;
    for (size_t i = 0; i < count; i++) {
        knows_all &= nvml_index(nvml, entries[i].info.uuid, &entries[i].info.index);
        for (size_t earlier = 0; earlier < i; earlier++)
            knows_all &= entries[earlier].info.index != entries[i].info.index;
    }
    for (size_t i = 0; i < count && !knows_all; i++)
        entries[i].info.index = 0;
    qsort(entries, count, sizeof *entries, compare);
    for (size_t i = 0; i < count && !knows_all; i++)
        entries[i].info.index = (uint32_t)i;
}

struct catalog_entry *catalog_read(const struct driver *driver, const struct nvml *nvml,
                                   size_t *count, struct error *error)
{
    int shown = 0;
    if (!DRIVER_CALL(driver, error, cuDeviceGetCount, &shown))
        return NULL;
    error_format(error, "the NVIDIA driver finds no GPU; see nvidia-smi");
    struct catalog_entry *entries = memory_new((size_t)shown * sizeof *entries);
    *count = 0;
    /* One that has fallen off the bus does not take the others with it. */
    for (int i = 0; i < shown; i++) {
        struct catalog_entry *entry = &entries[*count];
        *count += DRIVER_CALL(driver, error, cuDeviceGet, &entry->device, i) &&
                  describe(driver, nvml, entry->device, &entry->info, error);
    }
    if (*count == 0) {
        free(entries);
        return NULL;
    }
    number(entries, *count, nvml);
    return entries;
}
