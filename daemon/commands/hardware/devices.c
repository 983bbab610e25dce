/* `hashwarp devices`. */
#include "daemon/commands/command.h"

static json_t *version_to_json(uint32_t version)
{
    return version ? json_sprintf("%u.%u", version / 1000, version % 1000 / 10) : json_null();
}

static json_t *to_json(const struct gpu_info *gpu)
{
    return json_pack(
        "{si ss ss ss ss so ss so si si sI sb ss so}", "index", gpu->index, "kind", "cuda", "name",
        gpu->name, "uuid", gpu->uuid, "pci_address", gpu->pci_address, "compute_capability",
        json_sprintf("%u.%u", gpu->capability_major, gpu->capability_minor), "driver", gpu->driver,
        "cuda_version", version_to_json(gpu->cuda_version), "multiprocessors", gpu->multiprocessors,
        "max_threads_per_block", gpu->max_threads_per_block, "max_blocks_per_grid",
        (json_int_t)gpu->max_blocks_per_grid, "has_watchdog", gpu->has_watchdog, "problem",
        gpu->problem, "faster_cuda_version", version_to_json(gpu->faster_cuda_version));
}

static void print(const struct gpu_info *gpu)
{
    printf("gpu%u: %s\n", gpu->index, gpu->name);
    printf("  %s at PCI %s\n", gpu->uuid, gpu->pci_address);
    printf("  compute capability %u.%u, %u multiprocessors; driver %s (CUDA %u.%u)\n",
           gpu->capability_major, gpu->capability_minor, gpu->multiprocessors,
           *gpu->driver ? gpu->driver : "unknown", gpu->cuda_version / 1000,
           gpu->cuda_version % 1000 / 10);
    printf("  a launch: %u blocks of %u threads at most, %s\n", gpu->max_blocks_per_grid,
           gpu->max_threads_per_block,
           gpu->has_watchdog ? "under a display's time limit" : "with no time limit");
    if (gpu->faster_cuda_version)
        printf(
            "  a driver for CUDA %u.%u or later would bring kernels with carry-less "
            "multiplication, which are expected to be 5%% to 60%% faster, depending on the card\n",
            gpu->faster_cuda_version / 1000, gpu->faster_cuda_version % 1000 / 10);
    if (*gpu->problem)
        printf("  warning: it cannot mine: %s\n", gpu->problem);
}

static enum exit_status list_devices(const struct options *options)
{
    struct inventory gpus;
    struct error error;
    bool found = inventory_take(&gpus, &(struct gpu_selection){.all = true}, &error);
    if (options->json) {
        json_t *list = json_array();
        for (size_t i = 0; i < gpus.count; i++)
            json_array_append_new(list, to_json(&gpus.gpus[i]));
        command_print_json(json_pack("{si so}", "format", 1, "devices", list));
    } else {
        for (size_t i = 0; i < gpus.count; i++)
            print(&gpus.gpus[i]);
    }
    return found ? EXIT_DONE : command_fail(EXIT_NO_DEVICE, "%s", error.message);
}

const struct command command_devices = {
    .name = "devices",
    .summary = "list the GPUs",
    .flags = FLAG_JSON,
    .run = list_devices,
};
