#include "daemon/base/net/socket_server.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/net/acceptor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    /* A client is hung up on this much after its deadline at most, which is seconds away. */
    SWEEP_INTERVAL_MS = 250
};

union socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_pipe_t pipe;
    uv_tcp_t tcp;
};

struct socket_client {
    union socket socket;
    struct socket_server *server; /* NULL once hung up on */
    TAILQ_ENTRY(socket_client) link;
    unsigned references; /* the handle, and a request that awaits its reply */
    double deadline;
    bool is_last; /* no request will follow the one in hand */
    uv_write_t write;
    char *reply;
    size_t size;
    char bytes[SOCKET_SERVER_MAX_REQUEST];
};

struct socket_server {
    struct acceptor *acceptor;
    uv_timer_t sweep;
    const struct socket_protocol *protocol;
    void *context;
    TAILQ_HEAD(, socket_client) clients; /* the longest quiet first */
    size_t client_count;
};

static void release(struct socket_client *client)
{
    if (--client->references == 0)
        free(client);
}

static void on_client_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void hang_up(struct socket_client *client)
{
    struct socket_server *server = client->server;
    if (!server)
        return;
    TAILQ_REMOVE(&server->clients, client, link);
    if (--server->client_count == 0)
        uv_timer_stop(&server->sweep);
    client->server = NULL;
    uv_close(&client->socket.handle, on_client_closed);
}

/* Starts a client's next step, which has `timeout` seconds. */
static void renew(struct socket_client *client, double timeout)
{
    client->deadline = clock_now() + timeout;
    TAILQ_REMOVE(&client->server->clients, client, link);
    TAILQ_INSERT_TAIL(&client->server->clients, client, link);
}

/* Hands over the first request, if one is whole. */
static bool dispatch(struct socket_client *client)
{
    struct socket_server *server = client->server;
    size_t length =
        client->is_last ? client->size : server->protocol->measure(client->bytes, client->size);
    bool too_long = length == 0 && client->size == sizeof client->bytes;
    if (length == 0 && !too_long)
        return false;
    uv_read_stop(&client->socket.stream);
    renew(client, INFINITY);
    client->is_last |= too_long || server->protocol->one_request;
    client->references++;
    client->size -= length;
    char request[sizeof client->bytes];
    memcpy(request, client->bytes, length);
    memmove(client->bytes, client->bytes + length, client->size);
    server->protocol->on_request(server->context, client, too_long ? NULL : request, length);
    return true;
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    struct socket_client *client = handle->data;
    buffer->base = client->bytes + client->size;
    buffer->len = sizeof client->bytes - client->size;
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer)
{
    (void)buffer;
    struct socket_client *client = stream->data;
    if (count > 0) {
        client->size += (size_t)count;
        dispatch(client);
    } else if (count < 0) {
        client->is_last = true;
        if (count != UV_EOF || !dispatch(client))
            hang_up(client);
    }
}

static void await_request(struct socket_client *client)
{
    renew(client, client->server->protocol->timeout);
    if (!dispatch(client) && uv_read_start(&client->socket.stream, on_allocate, on_read) != 0)
        hang_up(client);
}

static void on_written(uv_write_t *write, int status)
{
    struct socket_client *client = write->handle->data;
    free(client->reply);
    if (status != 0 || client->is_last || !client->server)
        hang_up(client);
    else
        await_request(client);
}

void socket_server_reply(struct socket_client *client, char *bytes, size_t size)
{
    uv_buf_t buffer = {.base = bytes, .len = size};
    if (client->server &&
        uv_write(&client->write, &client->socket.stream, &buffer, 1, on_written) == 0) {
        client->reply = bytes;
        renew(client, client->server->protocol->timeout);
    } else {
        free(bytes);
        hang_up(client);
    }
    release(client);
}

int socket_server_descriptor(const struct socket_client *client)
{
    int descriptor = -1;
    uv_fileno(&client->socket.handle, &descriptor);
    return descriptor;
}

static void on_sweep(uv_timer_t *timer)
{
    struct socket_server *server = timer->data;
    double now = clock_now();
    struct socket_client *next = TAILQ_FIRST(&server->clients);
    for (struct socket_client *client = next; client; client = next) {
        next = TAILQ_NEXT(client, link);
        if (now > client->deadline)
            hang_up(client);
    }
}

static void on_accepted(void *context, int descriptor, const struct sockaddr *peer,
                        socklen_t peer_size)
{
    (void)peer, (void)peer_size;
    struct socket_server *server = context;
    const char *refusal =
        server->protocol->refuse ? server->protocol->refuse(server->context, descriptor) : NULL;
    if (refusal) {
        send(descriptor, refusal, strlen(refusal), MSG_NOSIGNAL);
        close(descriptor);
        return;
    }
    struct socket_client *client = memory_new(sizeof *client);
    /* None of these can fail on a socket that has just been accepted. */
    if (server->protocol->type == UV_TCP) {
        uv_tcp_init(server->sweep.loop, &client->socket.tcp);
        uv_tcp_open(&client->socket.tcp, descriptor);
    } else {
        uv_pipe_init(server->sweep.loop, &client->socket.pipe, 0);
        uv_pipe_open(&client->socket.pipe, descriptor);
    }
    client->socket.handle.data = client;
    client->references = 1;
    client->server = server;
    TAILQ_INSERT_TAIL(&server->clients, client, link);
    if (server->client_count++ == 0)
        uv_timer_start(&server->sweep, on_sweep, SWEEP_INTERVAL_MS, SWEEP_INTERVAL_MS);
    if (server->client_count > server->protocol->max_clients)
        hang_up(TAILQ_FIRST(&server->clients));
    await_request(client);
}

struct socket_server *socket_server_open(uv_loop_t *loop, int descriptor,
                                         const struct socket_protocol *protocol, void *context)
{
    struct socket_server *server = memory_new(sizeof *server);
    server->protocol = protocol;
    server->context = context;
    TAILQ_INIT(&server->clients);
    uv_timer_init(loop, &server->sweep);
    server->sweep.data = server;
    server->acceptor = acceptor_open(loop, descriptor, protocol->name, on_accepted, server);
    return server;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void socket_server_close(struct socket_server *server)
{
    while (!TAILQ_EMPTY(&server->clients))
        hang_up(TAILQ_FIRST(&server->clients));
    acceptor_close(server->acceptor);
    uv_close((uv_handle_t *)&server->sweep, on_closed);
}
