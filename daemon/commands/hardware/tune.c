/* `hashwarp tune`: times the kernel's variants at length, and stores the winners. */
#include "common/release.h"
#include "common/text/units.h"
#include "daemon/commands/command.h"
#include "daemon/mining/devices/process/child.h"
#include "daemon/service/control/client.h"

#include <math.h>
#include <string.h>

enum {
    /* This gives each variant long enough for its power to be read. The card warms up meanwhile, so
     * the winners are those of a long run. */
    DEFAULT_SECONDS = 60
};

/* Adds what a worker's message tells to the GPU's `result`, and to the text unless that is NULL. */
static void take_message(json_t *result, FILE *text, const struct message *message)
{
    const struct speed *speed = &message->speed;
    if (message->type == MESSAGE_WARNING) {
        json_array_append_new(json_object_get(result, "warnings"), json_string(message->text));
        if (text)
            fprintf(text, "  warning: %s\n", message->text);
    } else if (message->type == MESSAGE_TIMING) {
        bool has_power = isfinite(speed->power);
        json_array_append_new(json_object_get(result, "variants"),
                              json_pack("{ss sf so}", "name", speed->variant, "hashrate",
                                        round(speed->hashrate), "power",
                                        has_power ? json_real(round(speed->power)) : json_null()));
        if (text && has_power)
            fprintf(text, "  %-14s %11s %5.0f W\n", speed->variant,
                    units_rate(speed->hashrate).text, speed->power);
        else if (text)
            fprintf(text, "  %-14s %11s\n", speed->variant, units_rate(speed->hashrate).text);
    } else if (message->type == MESSAGE_READY) {
        bool is_first = json_is_null(json_object_get(result, "chosen_with_version_rolling"));
        json_object_set_new(result, is_first ? "chosen_with_version_rolling" : "chosen_without",
                            json_string(speed->variant));
        if (text)
            fprintf(text, "  chosen %s: %s\n", is_first ? "with version rolling" : "without",
                    speed->variant);
    }
}

static bool follow(json_t *result, FILE *text, int descriptor, unsigned seconds,
                   struct error *error)
{
    while (json_is_null(json_object_get(result, "chosen_without"))) {
        struct message message;
        enum message_result received =
            message_receive(descriptor, &message, CHILD_START_TIME + (double)seconds, error);
        if (received != MESSAGE_RECEIVED)
            return error_set(error, "the worker %s", received == MESSAGE_NONE ? "hung" : "crashed");
        if (message.type == MESSAGE_FAILED)
            return error_set(error, "%s", message.text);
        take_message(result, text, &message);
    }
    return true;
}

/* The result is meant to be pasted into a public report, so it does not name the card's UUID. */
static json_t *new_result(const struct gpu_info *gpu)
{
    return json_pack(
        "{si ss so si ss so s[] sn sn s[] sn}", "index", gpu->index, "name", gpu->name,
        "compute_capability", json_sprintf("%u.%u", gpu->capability_major, gpu->capability_minor),
        "multiprocessors", gpu->multiprocessors, "driver", gpu->driver, "cuda_version",
        json_sprintf("%u.%u", gpu->cuda_version / 1000, gpu->cuda_version % 1000 / 10), "variants",
        "chosen_with_version_rolling", "chosen_without", "warnings", "error");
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

static bool tune_gpu(json_t *result, FILE *text, const struct gpu_info *gpu, const char *state_dir,
                     unsigned seconds, struct error *error)
{
    if (!check_unused(gpu, error))
        return false;
    if (text)
        fprintf(text, "gpu%u: %s, for %u s\n", gpu->index, gpu->name, seconds);
    fflush(stdout);
    struct child child;
    bool is_tuned = child_start_tune(&child, gpu->uuid, state_dir, seconds, error) &&
                    follow(result, text, child.descriptor, seconds, error);
    child_stop(&child);
    return is_tuned;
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
    json_t *results = json_array();
    for (const struct gpu_info *gpu = gpus.gpus; gpu < gpus.gpus + gpus.count; gpu++) {
        json_t *result = new_result(gpu);
        if (!tune_gpu(result, options->json ? NULL : stdout, gpu, config->state_dir, seconds,
                      &error)) {
            json_object_set_new(result, "error", json_string(error.message));
            status = command_fail(EXIT_FAILED, "gpu%u: %s", gpu->index, error.message);
        }
        json_array_append_new(results, result);
    }
    if (options->json)
        command_print_json(json_pack("{si s{ss ss} si sO}", "format", 1, "build", "version",
                                     HASHWARP_VERSION, "cuda_toolkit", HASHWARP_TOOLKIT, "seconds",
                                     seconds, "devices", results));
    else if (status == EXIT_DONE)
        printf("stored in %s; a worker reads it when it starts\n", config->state_dir);
    json_decref(results);
    config_free(config);
    return status;
}

const struct command command_tune = {
    .name = "tune",
    .summary = "time the kernel's variants on each GPU, and store the fastest",
    .flags = FLAG_CONFIG | FLAG_DEVICES | FLAG_STATE_DIR | FLAG_SECONDS | FLAG_JSON,
    .run = tune,
};
