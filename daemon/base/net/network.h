/* What the outgoing connections of one loop share: the look-ups that may block, of a host's
 * addresses or a file's contents. Each is made anew for every connection, off the loop, and by one
 * thread however many connections ask. If the resolver or the disk is slow or out of order, the
 * last answer serves. */
#pragma once

#include <stddef.h>
#include <uv.h>

enum lookup_kind {
    LOOKUP_HOST, /* The answer is its addresses, as in "192.0.2.1,[2001:db8::1]". */
    LOOKUP_FILE,
};

/* Either `answer` or `failure` is NULL. The answer has a NUL after it, and lasts for the call. */
typedef void lookup_callback(void *context, const char *answer, size_t size, const char *failure);

/* Returns the network of `loop`, and sets libcurl up. */
struct network *network_open(uv_loop_t *loop);

/* Returns the loop that the network was opened for. */
uv_loop_t *network_loop(const struct network *network);

/* Calls `done` once, from the loop, within `seconds`. The look-up is then gone. `key` is the host
 * or the path, and is copied. */
struct lookup *network_look_up(struct network *network, enum lookup_kind kind, const char *key,
                               double seconds, lookup_callback *done, void *context);

/* Ends a look-up before its callback, which then does not come. */
void network_cancel(struct lookup *lookup);

/* Frees the network, once all its streams and transfers are closed. It does not wait for a look-up
 * that hangs. */
void network_close(struct network *network);
