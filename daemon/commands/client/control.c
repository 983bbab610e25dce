/* `hashwarp pause`, `resume`, `switch` and `reload`: one request each to a running daemon. */
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/commands/command.h"
#include "daemon/service/control/client.h"

#include <strings.h>

enum {
    TIMEOUT = 70 /* seconds; a reload may have to list the GPUs */
};

static enum exit_status request(const struct options *options, enum request_kind command,
                                const char *done)
{
    struct error error;
    char *line = request_write(command, options->operands[0], options->pause_time, &error);
    json_t *reply = client_send(options->config.socket, line, TIMEOUT, &error);
    if (!reply)
        return command_fail(EXIT_FAILED, "%s", error.message);
    const char *remark = json_string_value(json_object_get(reply, "message"));
    text_copy(error.message, sizeof error.message, remark ? remark : "");
    printf("%s%s%s\n", done, *error.message ? "; " : "", error.message);
    json_decref(reply);
    return EXIT_DONE;
}

static enum exit_status request_pause(const struct options *options)
{
    char done[64] = "paused";
    if (options->pause_time > 0)
        snprintf(done, sizeof done, "paused for %s", units_duration(options->pause_time).text);
    return request(options, REQUEST_PAUSE, done);
}

static enum exit_status request_resume(const struct options *options)
{
    return request(options, REQUEST_RESUME, "resumed");
}

static enum exit_status request_switch(const struct options *options)
{
    bool is_auto = strcasecmp(options->operands[0], "auto") == 0;
    return request(options, REQUEST_SWITCH,
                   is_auto ? "following the strategy again"
                           : "switching as soon as the pool is up");
}

static enum exit_status request_reload(const struct options *options)
{
    return request(options, REQUEST_RELOAD, "reloaded");
}

const struct command command_pause = {
    .name = "pause",
    .summary = "stop hashing on all devices, or on one",
    .flags = FLAG_SOCKET | FLAG_FOR,
    .operands = "[DEVICE]",
    .max_operands = 1,
    .run = request_pause,
};

const struct command command_resume = {
    .name = "resume",
    .summary = "end a pause, and try parked devices again",
    .flags = FLAG_SOCKET,
    .operands = "[DEVICE]",
    .max_operands = 1,
    .run = request_resume,
};

const struct command command_switch = {
    .name = "switch",
    .summary = "mine on this pool whenever it is up; \"auto\" goes back to the strategy",
    .flags = FLAG_SOCKET,
    .operands = "POOL",
    .min_operands = 1,
    .max_operands = 1,
    .run = request_switch,
};

const struct command command_reload = {
    .name = "reload",
    .summary = "make the daemon read its configuration again",
    .flags = FLAG_SOCKET,
    .run = request_reload,
};
