/* One libcurl handle, driven by the loop. Each has a multi handle to itself, so that no connection
 * or TLS session made under one pool's settings is ever used under another's. */
#pragma once

#include "daemon/base/net/network.h"
#include "daemon/base/net/route.h"

struct transfer {
    CURL *easy; /* the owner may set options on it until the loop next runs */
    struct route route;
    CURLcode result; /* of a failure, for an owner whose messages must not name the host */
    struct route_failure failure; /* the parts of the text that `done` was given */

    /* Private. */
    CURLM *multi;
    struct network *network;
    struct lookup *lookup; /* NULL unless one is awaited */
    struct curl_slist *addresses;
    uv_timer_t timer;
    void (*done)(void *context, const char *failure);
    void *context;
};

/* Starts a transfer. `done` is called once, from the loop, with NULL or the reason for failure, and
 * may close the transfer. */
struct transfer *transfer_open(struct network *network, const struct pool_config *pool,
                               const char *host, uint16_t port, const char *path,
                               void (*done)(void *context, const char *failure), void *context);

/* Drops the connection. No call follows. */
void transfer_close(struct transfer *transfer);
