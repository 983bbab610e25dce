/* `hashwarp top`: the status, live. */
#include "common/clock.h"
#include "daemon/commands/command.h"
#include "daemon/report/terminal/status_text.h"
#include "daemon/report/terminal/tui.h"
#include "daemon/service/control/client.h"

#include <unistd.h>

enum {
    /* Both are seconds. Keys go unread while a reply is awaited, so the wait is short. */
    TIMEOUT = 2,
    MESSAGE_TIME = 4, /* long enough to read one line */
};

static bool obey_key(const char *socket, int key, const json_t *status, struct error *error)
{
    enum request_kind command = key == 'p'   ? REQUEST_PAUSE
                                : key == 'r' ? REQUEST_RESUME
                                             : REQUEST_SWITCH;
    const char *pool = key == 'a' ? "auto" : NULL;
    if (key >= '1' && key <= '9') {
        const json_t *pools = json_object_get(status, "pools");
        pool = status_text_text(json_array_get(pools, (size_t)(key - '1')), "name");
        if (!*pool)
            return error_set(error, "there is no pool %c", key);
    }
    if (command == REQUEST_SWITCH && !pool)
        return true;
    json_t *reply = client_request(socket, command, pool, TIMEOUT, error);
    bool obeyed = reply;
    json_decref(reply);
    return obeyed;
}

static enum exit_status top(const struct options *options)
{
    struct error error, refusal;
    if (!tui_open(&error))
        return command_fail(EXIT_FAILED, "%s", error.message);
    double refusal_until = 0;
    /* A terminal that has gone without a signal would be polled for ever. */
    for (int key = 0; key != 'q' && isatty(STDIN_FILENO);) {
        json_t *status =
            client_request(options->config.socket, REQUEST_STATUS, NULL, TIMEOUT, &error);
        const char *message = clock_now() < refusal_until ? refusal.message : "";
        tui_draw(status, status ? message : error.message);
        key = tui_wait(1);
        if (status && !obey_key(options->config.socket, key, status, &refusal))
            refusal_until = clock_now() + MESSAGE_TIME;
        json_decref(status);
    }
    tui_close();
    return EXIT_DONE;
}

const struct command command_top = {
    .name = "top",
    .summary = "watch the daemon live, with keys to pause and to switch pools",
    .flags = FLAG_SOCKET,
    .run = top,
};
