/* An HTTP server that only answers GET and HEAD, by libmicrohttpd on the loop. It takes one request
 * a connection, and bounds the number, the memory and the life of its clients. */
#pragma once

#include "common/error.h"

#include <microhttpd.h>
#include <uv.h>

#define HTTP_PLAIN_TEXT "text/plain; charset=utf-8"

struct http_header {
    const char *name, *value;
};

struct http_reply {
    unsigned status;
    const char *content_type;
};

/* What is served. All that the pointers name outlives the server. */
struct http_site {
    const char *key;                   /* the setting that names its address, for messages */
    const struct http_header *headers; /* for every reply, up to a NULL name; or NULL */
    void *context;
    /* Writes the body. `host` is the request's Host header, or "" if it has none. */
    struct http_reply (*answer)(void *context, const char *host, const char *path, FILE *body);
};

/* Takes over `descriptor`, on which listen() has succeeded. Returns NULL on failure. */
struct http_server *http_server_open(uv_loop_t *loop, int descriptor, const struct http_site *site,
                                     struct error *error);

/* No call to the site follows. The memory goes once the loop has run. */
void http_server_close(struct http_server *server);
