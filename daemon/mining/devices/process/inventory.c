#include "daemon/mining/devices/process/inventory.h"

#include "common/clock.h"
#include "daemon/mining/devices/process/child.h"

#include <stdio.h>

/* A driver that has to wake many cards takes some seconds for each. */
enum {
    LIST_TIMEOUT = 60
};

static bool receive_all(struct inventory *out, int descriptor, struct error *error)
{
    for (double deadline = clock_now() + LIST_TIMEOUT; clock_now() < deadline;) {
        struct message message;
        enum message_result result = message_receive(descriptor, &message, 1, error);
        if (result == MESSAGE_CLOSED)
            return out->count || error_set(error, "the NVIDIA driver crashed while listing GPUs");
        if (result == MESSAGE_NONE)
            continue;
        if (message.type == MESSAGE_FAILED)
            return error_set(error, "%s", message.text);
        if (message.type != MESSAGE_DEVICE)
            continue;
        if (out->count == CONFIG_MAX_GPUS)
            return error_set(error,
                             "there are more than %d GPUs; hide some with "
                             "CUDA_VISIBLE_DEVICES",
                             CONFIG_MAX_GPUS);
        out->gpus[out->count++] = message.device;
    }
    return error_set(error,
                     "the NVIDIA driver has not answered for %d s; see whether nvidia-smi "
                     "hangs too",
                     LIST_TIMEOUT);
}

static bool keep_selected(struct inventory *inventory, const struct gpu_selection *selection,
                          struct error *error)
{
    bool selected[CONFIG_MAX_GPUS] = {false};
    for (size_t i = 0; i < selection->count; i++) {
        const struct gpu_name *name = &selection->gpus[i];
        size_t at = 0;
        while (at < inventory->count && !config_names_gpu(name, &inventory->gpus[at]))
            at++;
        if (at == inventory->count && *name->uuid)
            return error_set(error, "there is no GPU %s; see \"hashwarp devices\"", name->uuid);
        if (at == inventory->count)
            return error_set(error,
                             "there is no GPU %u among the %zu found; see \"hashwarp "
                             "devices\"",
                             name->index, inventory->count);
        if (selected[at])
            return error_set(error, "GPU %u is named twice", inventory->gpus[at].index);
        selected[at] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < inventory->count; i++)
        if (selection->all || selected[i])
            inventory->gpus[kept++] = inventory->gpus[i];
    inventory->count = kept;
    return true;
}

bool inventory_take(struct inventory *out, const struct gpu_selection *selection,
                    struct error *error)
{
    out->count = 0;
    if (!selection->all && selection->count == 0)
        return true;
    struct child child;
    if (!child_start_list(&child, error))
        return false;
    bool taken = receive_all(out, child.descriptor, error) && keep_selected(out, selection, error);
    child_stop(&child);
    if (!taken)
        out->count = 0;
    return taken;
}

bool inventory_for_mining(struct inventory *out, const struct config *config, struct error *error)
{
    if (!inventory_take(out, &config->gpus, error))
        return config->gpus.all && config->cpu_threads;
    if (!out->count && !config->cpu_threads)
        return error_set(error, "no device is chosen; select a GPU, or give the CPU some threads");
    *error = (struct error){""};
    return true;
}

struct gpu_limits inventory_limits(const struct config *config, const struct gpu_info *gpu)
{
    struct gpu_limits limits = config->limits;
    for (size_t i = 0; i < config->gpu_count; i++)
        if (config_names_gpu(&config->gpu[i].name, gpu))
            limits = config->gpu[i].limits;
    return limits;
}

struct gpu_info inventory_describe_cpu(unsigned threads)
{
    struct gpu_info cpu = {0};
    snprintf(cpu.name, sizeof cpu.name, "CPU, %u thread%s", threads, threads == 1 ? "" : "s");
    return cpu;
}
