#include "daemon/commands/command.h"

#include "common/cpu/worker.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "config/overrides.h"
#include "daemon/sources/source.h"

#include <stdio.h>

enum exit_status command_fail(enum exit_status status, const char *format, ...)
{
    char raw[2 * ERROR_SIZE], line[sizeof raw];
    FORMAT_ARGUMENTS(raw, format);
    fprintf(stderr, "hashwarp: %s\n", text_copy(line, sizeof line, raw));
    return status;
}

struct config *command_load_config(const struct options *options, enum config_use use,
                                   enum exit_status *status)
{
    struct config *config = memory_new(sizeof *config);
    struct error error;
    enum config_result result = config_load(config, &options->config, use, &error);
    if (result == CONFIG_LOADED && use == CONFIG_FOR_MINING && !source_check_pools(config, &error))
        result = CONFIG_BAD_FILE;
    if (result == CONFIG_LOADED)
        return config;
    config_free(config);
    *status =
        command_fail(result == CONFIG_BAD_FLAG ? EXIT_USAGE : EXIT_BAD_CONFIG, "%s", error.message);
    return NULL;
}

void command_print_json(json_t *value)
{
    command_write_json(stdout, value);
}

void command_write_json(FILE *out, json_t *value)
{
    json_dumpf(value, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(value);
}

struct config *command_choose_devices(const struct options *options, struct inventory *gpus,
                                      enum exit_status *status)
{
    struct config *config = command_load_config(options, CONFIG_FOR_TOOL, status);
    if (!config)
        return NULL;
    struct error error;
    bool has_devices = inventory_for_mining(gpus, config, &error);
    bool demands_gpu =
        config->gpus.count || (config->gpus.all && overrides_count(&options->config, "gpus"));
    if (!has_devices && !demands_gpu && !overrides_count(&options->config, "cpu_threads")) {
        config->cpu_threads = cpu_worker_cores();
        has_devices = true;
    }
    if (!has_devices) {
        *status = command_fail(EXIT_NO_DEVICE, "%s", error.message);
        config_free(config);
        return NULL;
    }
    if (config->gpus.all && *error.message)
        command_fail(EXIT_DONE, "no GPU, so using the CPU: %s", error.message);
    return config;
}
