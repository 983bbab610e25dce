/* `hashwarp check`: reads the configuration as `run` would, with no GPU and no network. */
#include "daemon/commands/command.h"

#include <stdio.h>

static enum exit_status check(const struct options *options)
{
    enum exit_status status = EXIT_DONE;
    struct config *config = command_load_config(options, CONFIG_FOR_MINING, &status);
    if (config)
        printf("%s is valid\n", config->path);
    config_free(config);
    return status;
}

const struct command command_check = {
    .name = "check",
    .summary = "check the configuration, with no GPU and no network",
    .flags = FLAG_CONFIG,
    .run = check,
};
