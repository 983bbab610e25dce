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

/* It is valid until the site's `answer` returns. */
struct http_request {
    const char *host; /* its Host header, or "" if it has none */
    const char *path;
    uint64_t number; /* by which http_server_reply finds it */
    struct MHD_Connection *connection;
};

/* What a site returns when it will call http_server_reply later. */
#define HTTP_LATER ((struct http_reply){0})

/* What is served. All that the pointers name outlives the server. */
struct http_site {
    const char *key;                   /* the setting that names its address, for messages */
    const struct http_header *headers; /* for every reply, up to a NULL name; or NULL */
    void *context;
    /* Writes the body. */
    struct http_reply (*answer)(void *context, const struct http_request *request, FILE *body);
};

/* Returns the value of an argument in the URL's query, or "" if there is none. */
const char *http_argument(const struct http_request *request, const char *name);

/* Takes over `descriptor`, on which listen() has succeeded. Returns NULL on failure. */
struct http_server *http_server_open(uv_loop_t *loop, int descriptor, const struct http_site *site,
                                     struct error *error);

/* Answers a request that was put off, if its client is still there. It takes over `text`. */
void http_server_reply(struct http_server *server, uint64_t number, struct http_reply reply,
                       char *text);

/* No call to the site follows. The memory goes once the loop has run. */
void http_server_close(struct http_server *server);
