#include "daemon/base/net/http.h"

#include "common/memory.h"
#include "daemon/base/net/acceptor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    MAX_CLIENTS = 64,
    CLIENT_MEMORY = 16 * 1024, /* bytes, which bounds a request's line and headers */
    CLIENT_LIFE_MS = 3000,
};

/* libmicrohttpd only limits the time between two bytes, and at its cap it turns the newcomer away.
 * A few trickling clients could thus shut Prometheus out, so we end connections ourselves: by age,
 * and the oldest when there are too many. */
struct client {
    TAILQ_ENTRY(client) link;
    int descriptor;    /* -1 once ended */
    uint64_t deadline; /* on the loop's clock */
    uint64_t number;
    struct MHD_Connection *suspended; /* while it waits for http_server_reply; else NULL */
};

struct http_server {
    struct MHD_Daemon *daemon;
    struct acceptor *acceptor;
    uv_poll_t poll;
    uv_timer_t timer;
    unsigned open_handles;
    struct http_site site;
    TAILQ_HEAD(, client) clients; /* those not ended, oldest first */
    size_t client_count;
    uint64_t client_total;
};

static void resume(struct client *client)
{
    if (client->suspended)
        MHD_resume_connection(client->suspended);
    client->suspended = NULL;
}

static void forget(struct http_server *server, struct client *client)
{
    resume(client);
    if (client->descriptor < 0)
        return;
    TAILQ_REMOVE(&server->clients, client, link);
    server->client_count--;
    client->descriptor = -1;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode event)
{
    struct http_server *server = context;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        forget(server, *slot);
        free(*slot);
        return;
    }
    struct client *client = *slot = memory_new(sizeof *client);
    client->descriptor =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    client->deadline = uv_now(server->timer.loop) + CLIENT_LIFE_MS;
    client->number = ++server->client_total;
    TAILQ_INSERT_TAIL(&server->clients, client, link);
    server->client_count++;
}

const char *http_argument(const struct http_request *request, const char *name)
{
    const char *value =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    return value ? value : "";
}

/* Takes over `text`. */
static enum MHD_Result send_reply(const struct http_site *site, struct MHD_Connection *connection,
                                  struct http_reply reply, char *text, size_t size)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        free(text);
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply.content_type);
    for (const struct http_header *header = site->headers; header && header->name; header++)
        MHD_add_response_header(response, header->name, header->value);
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

/* Answers as soon as the headers are in, so a request's body is never read. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state)
{
    (void)version, (void)upload, (void)upload_size, (void)state;
    const struct http_site *site = &((const struct http_server *)context)->site;
    struct client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    const char *host =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    struct http_request request = {host ? host : "", path, client->number, connection};
    char *text;
    size_t size;
    FILE *body = client->descriptor < 0 ? NULL : open_memstream(&text, &size);
    if (!body)
        return MHD_NO;
    struct http_reply reply = {MHD_HTTP_METHOD_NOT_ALLOWED, HTTP_PLAIN_TEXT};
    if (strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0)
        reply = site->answer(site->context, &request, body);
    bool is_written = fclose(body) == 0;
    if (is_written && reply.status)
        return send_reply(site, connection, reply, text, size);
    free(text);
    if (!is_written)
        return MHD_NO;
    client->suspended = connection;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void on_timer(uv_timer_t *timer);

static void serve(struct http_server *server)
{
    MHD_run(server->daemon);

    uint64_t now = uv_now(server->timer.loop);
    struct client *oldest;
    while ((oldest = TAILQ_FIRST(&server->clients)) &&
           (server->client_count > MAX_CLIENTS || oldest->deadline <= now)) {
        shutdown(oldest->descriptor, SHUT_RDWR); /* libmicrohttpd sees that, and cleans up */
        forget(server, oldest);
    }

    uint64_t wait = oldest ? oldest->deadline - now : UINT64_MAX;
    MHD_UNSIGNED_LONG_LONG wanted;
    if (MHD_get_timeout(server->daemon, &wanted) == MHD_YES && wanted < wait)
        wait = wanted;
    /* Never 0: before version 1.45, libuv would run such a timer again without polling. */
    if (wait == UINT64_MAX)
        uv_timer_stop(&server->timer);
    else
        uv_timer_start(&server->timer, on_timer, wait ? wait : 1, 0);
}

void http_server_reply(struct http_server *server, uint64_t number, struct http_reply reply,
                       char *text)
{
    struct client *client = TAILQ_FIRST(&server->clients);
    while (client && client->number != number)
        client = TAILQ_NEXT(client, link);
    if (!client || !client->suspended || !text) {
        free(text);
        return;
    }
    send_reply(&server->site, client->suspended, reply, text, strlen(text));
    resume(client);
    serve(server);
}

static void on_timer(uv_timer_t *timer)
{
    serve(timer->data);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    serve(poll->data);
}

static void on_accepted(void *context, int descriptor, const struct sockaddr *peer,
                        socklen_t peer_size)
{
    struct http_server *server = context;
    MHD_add_connection(server->daemon, descriptor, peer, peer_size); /* closes it on failure */
    serve(server);
}

struct http_server *http_server_open(uv_loop_t *loop, int descriptor, const struct http_site *site,
                                     struct error *error)
{
    struct http_server *server = memory_new(sizeof *server);
    server->site = *site;
    TAILQ_INIT(&server->clients);
    /* Its own cap is above ours, which leaves room for the connections that are being ended. */
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, server, MHD_OPTION_CONNECTION_LIMIT, 2U * MAX_CLIENTS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CLIENT_MEMORY, MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_END);
    if (!server->daemon) {
        error_format(error, "%s: libmicrohttpd cannot start; check the limit on open files",
                     site->key);
        close(descriptor);
        free(server);
        return NULL;
    }
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &server->timer);
    server->poll.data = server->timer.data = server;
    server->open_handles = 2;
    uv_poll_start(&server->poll, UV_READABLE, on_ready);
    server->acceptor = acceptor_open(loop, descriptor, site->key, on_accepted, server);
    return server;
}

static void on_closed(uv_handle_t *handle)
{
    struct http_server *server = handle->data;
    if (--server->open_handles == 0)
        free(server);
}

void http_server_close(struct http_server *server)
{
    acceptor_close(server->acceptor);
    while (server->client_count) /* libmicrohttpd cannot stop while one is suspended */
        forget(server, TAILQ_FIRST(&server->clients));
    uv_close((uv_handle_t *)&server->poll, on_closed);
    uv_close((uv_handle_t *)&server->timer, on_closed);
    MHD_stop_daemon(server->daemon);
}
