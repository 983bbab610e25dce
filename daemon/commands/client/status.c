/* `hashwarp status`. */
#include "daemon/commands/command.h"
#include "daemon/report/terminal/status_text.h"
#include "daemon/service/control/client.h"

static enum exit_status show_status(const struct options *options)
{
    struct error error;
    json_t *status =
        client_request(options->config.socket, REQUEST_STATUS, NULL, CLIENT_STATUS_TIMEOUT, &error);
    if (!status)
        return command_fail(EXIT_FAILED, "%s", error.message);
    if (options->json) {
        command_print_json(status);
        return EXIT_DONE;
    }
    struct text_sink sink = status_text_on_output();
    status_text_overview(&sink, status);
    putchar('\n');
    status_text_devices(&sink, status);
    status_text_variants(&sink, status);
    putchar('\n');
    status_text_pools(&sink, status);
    if (json_array_size(json_object_get(status, "found_blocks")))
        putchar('\n');
    status_text_blocks(&sink, json_object_get(status, "found_blocks"), STATUS_TEXT_BLOCKS);
    status_text_earnings(&sink, json_object_get(status, "totals"));
    if (json_array_size(json_object_get(status, "notify")))
        putchar('\n');
    status_text_webhooks(&sink, status);
    json_decref(status);
    return EXIT_DONE;
}

const struct command command_status = {
    .name = "status",
    .summary = "show what the daemon is doing",
    .flags = FLAG_SOCKET | FLAG_JSON,
    .run = show_status,
};
