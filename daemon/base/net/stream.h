/* A byte stream to a pool: TCP, perhaps through a SOCKS5 proxy, perhaps inside TLS. */
#pragma once

#include "common/error.h"
#include "config/config.h"
#include "daemon/base/net/network.h"
#include "daemon/base/net/route.h"

#include <stddef.h>
#include <stdint.h>

/* These are called from the loop, never from inside a stream_ function. Each may close the stream.
 */
struct stream_listener {
    void *context;
    void (*connected)(void *context);
    void (*received)(void *context, const uint8_t *bytes, size_t size);

    /* Is called once at most, before or after `connected`. The owner still closes the stream. */
    void (*failed)(void *context, const struct route_failure *failure);
};

/* Connects to `host` and `port`, which a redirect may have changed, with the pool's TLS and proxy
 * settings. It tries every address of the name, and gives up by itself. `pool` outlives the
 * stream. */
struct stream *stream_open(struct network *network, const struct pool_config *pool,
                           const char *host, uint16_t port, const struct stream_listener *listener);

/* Sends the bytes, once the stream is connected, and copies what cannot go at once. A failure shows
 * later, as `failed`. */
void stream_write(struct stream *stream, const void *bytes, size_t size);

/* Closes the stream. No callback follows, and the memory is freed once the loop has run. */
void stream_close(struct stream *stream);
