/* Serves requests on a listening socket so that no client can hold up the loop or another client.
 * A connection has one request in hand at a time, and is not read until its reply has gone out.
 * When there are too many, the one that has been quiet for longest makes room. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <uv.h>

enum {
    SOCKET_SERVER_MAX_REQUEST = 4096 /* bytes; over ten times the longest request that is valid */
};

struct socket_client;

struct socket_protocol {
    const char *name;    /* in warnings */
    uv_handle_type type; /* UV_NAMED_PIPE or UV_TCP */
    size_t max_clients;
    double timeout;   /* seconds for a whole request to come, and again for its reply to go */
    bool one_request; /* hang up after the first reply */

    /* Returns NULL to admit the peer, or else the words to send before closing. It may be NULL. */
    const char *(*refuse)(void *context, int descriptor);

    /* Returns the length of the first request in `bytes`, or 0 while it is incomplete. What is left
     * when the client stops sending counts as a request. */
    size_t (*measure)(const char *bytes, size_t size);

    /* Each call is followed by one socket_server_reply, at once or later. `bytes` is NULL for a
     * request that is too long; the connection then ends after the reply. */
    void (*on_request)(void *context, struct socket_client *client, const char *bytes, size_t size);
};

/* Returns a server that takes over `descriptor`, on which listen() has succeeded. `protocol`
 * outlives it. */
struct socket_server *socket_server_open(uv_loop_t *loop, int descriptor,
                                         const struct socket_protocol *protocol, void *context);

/* Closes every connection. The memory is freed once the loop has run. */
void socket_server_close(struct socket_server *server);

/* Sends the reply, and takes over `bytes`, which are from the heap. The client or the server may
 * have gone meanwhile. */
void socket_server_reply(struct socket_client *client, char *bytes, size_t size);

/* Returns the client's descriptor. It may be called only within on_request. */
int socket_server_descriptor(const struct socket_client *client);
