#include "daemon/service/control/server.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/base/background.h"
#include "daemon/base/net/socket_server.h"
#include "daemon/report/json.h"
#include "daemon/service/control/endpoint.h"
#include "daemon/service/control/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* These are seconds. After a burst of 50, status is rendered 100 times a second at most, and the
 * clients in between share it. So a script that polls without a pause cannot fill the loop. */
static const double render_interval = 0.01, render_burst = 0.5;

struct control_server {
    uv_loop_t *loop;
    struct endpoint endpoint;
    struct socket_server *sockets;
    struct snapshot_source snapshots;
    struct control_actions actions;
    char *status;  /* the latest rendering; NULL once a command has outdated it */
    char *refusal; /* the reply to a peer without access */
    double next_render;
};

struct control_pending {
    struct socket_client *client;
};

/* Releases `reply`, and returns it as a line. */
static char *to_line(json_t *reply)
{
    char *text = json_dumps(reply, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(reply);
    char *line = memory_format("%s\n", text ? text : "");
    free(text);
    return line;
}

static char *outcome_line(bool succeeded, const char *message)
{
    char clean[2 * ERROR_SIZE];
    return to_line(json_pack("{si sb ss}", "format", STATUS_FORMAT, "ok", succeeded,
                             succeeded ? "message" : "error",
                             text_copy(clean, sizeof clean, message)));
}

static void send_outcome(struct socket_client *client, bool succeeded, const char *message)
{
    char *line = outcome_line(succeeded, message);
    socket_server_reply(client, line, strlen(line));
}

void control_finish(struct control_pending *pending, bool succeeded, const char *message)
{
    send_outcome(pending->client, succeeded, message);
    free(pending);
}

static void send_status(struct control_server *server, struct socket_client *client)
{
    double now = clock_now();
    if (!server->status || now >= server->next_render) {
        free(server->status);
        server->status = to_line(status_to_json(server->snapshots.take(server->snapshots.context)));
        server->next_render = fmin(fmax(server->next_render, now - render_burst), now);
        server->next_render += render_interval;
    }
    size_t size = strlen(server->status);
    socket_server_reply(client, memory_copy(server->status, size), size);
}

static void run_command(struct control_server *server, struct socket_client *client,
                        const struct request *request)
{
    const struct control_actions *actions = &server->actions;
    free(server->status);
    server->status = NULL;
    if (request->command == REQUEST_RELOAD) {
        struct control_pending pending = {client};
        actions->reload(actions->context, memory_copy(&pending, sizeof pending));
        return;
    }
    const char *subject = *request->subject ? request->subject : NULL;
    double seconds = request->command == REQUEST_RESUME ? 0
                     : request->seconds > 0             ? request->seconds
                                                        : INFINITY;
    struct error message = {""};
    bool done = request->command == REQUEST_SWITCH
                    ? actions->switch_pool(actions->context, subject, &message)
                    : actions->pause(actions->context, subject, seconds, &message);
    send_outcome(client, done, message.message);
}

static void on_request(void *context, struct socket_client *client, const char *bytes, size_t size)
{
    struct control_server *server = context;
    struct request request;
    struct error error;
    if (!bytes) {
        error_format(&error, "the request is longer than %d bytes", SOCKET_SERVER_MAX_REQUEST);
        send_outcome(client, false, error.message);
    } else if (!request_parse(&request, bytes, size, &error)) {
        send_outcome(client, false, error.message);
    } else if (request.command == REQUEST_STATUS) {
        send_status(server, client);
    } else if (endpoint_access(&server->endpoint, socket_server_descriptor(client)) ==
               ACCESS_CONTROL) {
        run_command(server, client, &request);
    } else {
        send_outcome(client, false,
                     "permission denied: only root and the daemon's own user may control it");
    }
}

static const char *refuse(void *context, int descriptor)
{
    const struct control_server *server = context;
    return endpoint_access(&server->endpoint, descriptor) == ACCESS_NONE ? server->refusal : NULL;
}

static size_t measure_line(const char *bytes, size_t size)
{
    const char *end = memchr(bytes, '\n', size);
    return end ? (size_t)(end - bytes) + 1 : 0;
}

static const struct socket_protocol protocol = {
    .name = "socket",
    .type = UV_NAMED_PIPE,
    .max_clients = 64, /* far more than people and scripts use at once, and few descriptors */
    .timeout = 60,     /* a person may be typing into socat */
    .refuse = refuse,
    .measure = measure_line,
    .on_request = on_request,
};

struct control_server *control_open(uv_loop_t *loop, const char *path, bool may_number,
                                    struct snapshot_source snapshots,
                                    const struct control_actions *actions, struct error *error)
{
    struct endpoint endpoint;
    int descriptor =
        (may_number ? endpoint_listen_numbered : endpoint_listen)(&endpoint, path, error);
    if (descriptor < 0)
        return NULL;
    struct control_server *server = memory_new(sizeof *server);
    *server = (struct control_server){
        .loop = loop,
        .endpoint = endpoint,
        .sockets = socket_server_open(loop, descriptor, &protocol, server),
        .snapshots = snapshots,
        .actions = *actions,
        .refusal = outcome_line(false, "permission denied: only root, the daemon's own user and "
                                       "the group " ENDPOINT_GROUP " may read its status"),
    };
    return server;
}

const char *control_path(const struct control_server *server)
{
    return server->endpoint.address.sun_path;
}

static void remove_endpoint(void *endpoint)
{
    endpoint_remove(endpoint);
}

void control_close(struct control_server *server)
{
    background_run(server->loop, "removing the socket", remove_endpoint, free,
                   memory_copy(&server->endpoint, sizeof server->endpoint));
    socket_server_close(server->sockets);
    free(server->status);
    free(server->refusal);
    free(server);
}
