/* `hashwarp notify --test`: sends a notice to each configured webhook, with no daemon. */
#include "daemon/commands/command.h"
#include "daemon/report/notify/post.h"

#include <stdio.h>

static void on_answered(void *context, const struct delivery *delivery)
{
    *(struct delivery *)context = *delivery;
}

static bool test_webhooks(const struct config *config)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct network *network = network_open(&loop);
    json_t *notices = json_pack("[o]", notice_for_test());
    struct delivery deliveries[CONFIG_MAX_NOTIFY] = {0};
    for (size_t i = 0; i < config->notify_count; i++)
        post_start(network, &config->notify[i], payload_make(config->notify[i].format, notices),
                   on_answered, &deliveries[i]);
    json_decref(notices);

    bool all_delivered = true;
    for (size_t i = 0; i < config->notify_count; i++) {
        const char *error = deliveries[i].error.message;
        while (!deliveries[i].status && !*error)
            uv_run(&loop, UV_RUN_ONCE);
        if (*error)
            printf("FAIL webhook %zu: %s\n", i + 1, error);
        else
            printf("ok   webhook %zu: the receiver answered %ld\n", i + 1, deliveries[i].status);
        all_delivered &= !*error;
    }
    network_close(network);
    uv_run(&loop, UV_RUN_NOWAIT);
    uv_loop_close(&loop);
    return all_delivered;
}

static enum exit_status notify(const struct options *options)
{
    if (!options->test)
        return command_fail(EXIT_USAGE,
                            "notify needs --test, which sends a notice to each webhook");
    enum exit_status status = EXIT_DONE;
    struct config *config = command_load_config(options, CONFIG_FOR_NOTICES, &status);
    if (config && !config->notify_count)
        status = command_fail(EXIT_BAD_CONFIG,
                              "no webhook is set; add a [[notify]] table, or --notify URL");
    else if (config && !test_webhooks(config))
        status = EXIT_FAILED;
    config_free(config);
    return status;
}

const struct command command_notify = {
    .name = "notify",
    .summary = "with --test, send a notice to each webhook and report its answer",
    .flags = FLAG_CONFIG | FLAG_NOTIFY | FLAG_TEST,
    .run = notify,
};
