/* `hashwarp tune`: times the kernel's variants at length, and stores the winners. */
#include "common/text/units.h"
#include "daemon/commands/command.h"
#include "daemon/mining/devices/process/child.h"
#include "daemon/service/control/client.h"

#include <string.h>

enum {
    DEFAULT_SECONDS = 20 /* the card warms up meanwhile, so the winners are those of a long run */
};

static bool follow(int descriptor, unsigned seconds, struct error *error)
{
    static const char *const uses[] = {"with version rolling", "without"};
    for (size_t winners = 0; winners < 2;) {
        struct message message;
        enum message_result result =
            message_receive(descriptor, &message, CHILD_START_TIME + (double)seconds, error);
        if (result != MESSAGE_RECEIVED)
            return error_set(error, "the worker %s", result == MESSAGE_NONE ? "hung" : "crashed");
        if (message.type == MESSAGE_FAILED)
            return error_set(error, "%s", message.text);
        if (message.type == MESSAGE_WARNING)
            printf("  warning: %s\n", message.text);
        if (message.type == MESSAGE_TIMING)
            printf("  %-14s %11s\n", message.speed.variant,
                   units_rate(message.speed.hashrate).text);
        if (message.type == MESSAGE_READY)
            printf("  chosen %s: %s\n", uses[winners++], message.speed.variant);
    }
    return true;
}

/* Timings that share the card with a miner would choose a variant by chance. */
static bool check_unused(const struct gpu_info *gpu, struct error *error)
{
    json_t *status = client_request(NULL, REQUEST_STATUS, NULL, CLIENT_STATUS_TIMEOUT, error);
    bool is_used = false;
    size_t i;
    json_t *device;
    json_array_foreach (json_object_get(status, "devices"), i, device) {
        const char *uuid, *state;
        is_used |= json_unpack(device, "{ss ss}", "uuid", &uuid, "state", &state) == 0 &&
                   strcmp(uuid, gpu->uuid) == 0 && strcmp(state, "mining") == 0;
    }
    json_decref(status);
    return !is_used ||
           error_set(error, "the daemon is mining on it; run \"hashwarp pause gpu%u\" first",
                     gpu->index);
}

static enum exit_status tune(const struct options *options)
{
    enum exit_status status = EXIT_DONE;
    struct config *config = command_load_config(options, CONFIG_FOR_TOOL, &status);
    if (!config)
        return status;
    struct inventory gpus;
    struct error error = {"no GPU is chosen, and the CPU needs no tuning"};
    if (!inventory_take(&gpus, &config->gpus, &error) || !gpus.count)
        status = command_fail(EXIT_NO_DEVICE, "%s", error.message);
    unsigned seconds = options->seconds ? (unsigned)options->seconds : DEFAULT_SECONDS;
    for (const struct gpu_info *gpu = gpus.gpus; gpu < gpus.gpus + gpus.count; gpu++) {
        if (!check_unused(gpu, &error)) {
            status = command_fail(EXIT_FAILED, "gpu%u: %s", gpu->index, error.message);
            continue;
        }
        printf("gpu%u: %s, for %u s\n", gpu->index, gpu->name, seconds);
        fflush(stdout);
        struct child child;
        if (!child_start_tune(&child, gpu->uuid, config->state_dir, seconds, &error) ||
            !follow(child.descriptor, seconds, &error))
            status = command_fail(EXIT_FAILED, "gpu%u: %s", gpu->index, error.message);
        child_stop(&child);
    }
    if (status == EXIT_DONE)
        printf("stored in %s; a worker reads it when it starts\n", config->state_dir);
    config_free(config);
    return status;
}

const struct command command_tune = {
    .name = "tune",
    .summary = "time the kernel's variants on each GPU, and store the fastest",
    .flags = FLAG_CONFIG | FLAG_DEVICES | FLAG_STATE_DIR | FLAG_SECONDS,
    .run = tune,
};
