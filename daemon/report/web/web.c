#include "daemon/report/web/web.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/net/http.h"
#include "daemon/report/json.h"
#include "daemon/report/web/block_search.h"
#include "daemon/report/web/files.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

/* A JSON reply is used again for this many seconds. The status of 64 GPUs takes milliseconds to
 * write, so without this a crowd of clients could take up the loop that hands out work. */
#define REUSE_TIME 0.25

struct cached_json {
    char *text;
    double expires;
};

struct web {
    struct http_server *server;
    struct web_sources sources;
    struct block_search *blocks;
    struct host_names hosts;
    struct cached_json status, history;
};

static const struct http_header headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
    {0},
};

/* Another site can point a name of its own at this address, and its scripts may then read what we
 * serve under that name (DNS rebinding). No site owns an address, or localhost. */
static bool is_our_host(const struct web *web, const char *header)
{
    bool is_v6 = *header == '[';
    size_t length = strcspn(header + is_v6, is_v6 ? "]" : ":");
    const char *rest = header + is_v6 + length;
    if (is_v6 && *rest++ != ']')
        return false;
    if (*rest && (*rest != ':' || rest[1 + strspn(rest + 1, "0123456789")]))
        return false;

    char host[URL_HOST_SIZE];
    struct in6_addr address;
    if (snprintf(host, sizeof host, "%.*s", (int)length, header + is_v6) >= (int)sizeof host)
        return false;
    bool is_ours = inet_pton(is_v6 ? AF_INET6 : AF_INET, host, &address) == 1 ||
                   strcasecmp(host, "localhost") == 0;
    for (size_t i = 0; i < web->hosts.count; i++)
        is_ours |= strcasecmp(host, web->hosts.names[i]) == 0;
    return is_ours;
}

static json_t *make_status(const struct web *web)
{
    return status_to_json(web->sources.snapshots.take(web->sources.snapshots.context));
}

static json_t *make_history(const struct web *web)
{
    json_t *history = history_to_json(web->sources.history);
    json_object_set_new(history, "format", json_integer(STATUS_FORMAT));
    return history;
}

static struct http_reply write_json(FILE *body, const struct web *web, struct cached_json *cached,
                                    json_t *(*make)(const struct web *web))
{
    if (clock_now() >= cached->expires) {
        json_t *value = make(web);
        free(cached->text);
        cached->text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
        cached->expires = clock_now() + REUSE_TIME;
        json_decref(value);
    }
    if (!cached->text)
        return (struct http_reply){MHD_HTTP_SERVICE_UNAVAILABLE, HTTP_PLAIN_TEXT};
    fprintf(body, "%s\n", cached->text);
    return (struct http_reply){MHD_HTTP_OK, "application/json"};
}

static struct http_reply answer(void *context, const struct http_request *request, FILE *body)
{
    struct web *web = context;
    const char *path = request->path;
    if (!is_our_host(web, request->host)) {
        fputs("this host name is not allowed; use the address, or add the name to web_hosts in "
              "[monitoring]\n",
              body);
        return (struct http_reply){MHD_HTTP_FORBIDDEN, HTTP_PLAIN_TEXT};
    }
    if (strcmp(path, "/status.json") == 0)
        return write_json(body, web, &web->status, make_status);
    if (strcmp(path, "/history.json") == 0)
        return write_json(body, web, &web->history, make_history);
    if (strcmp(path, "/blocks.json") == 0)
        return block_search_answer(web->blocks, request, body);
    for (const struct web_file *file = web_files; file->path; file++) {
        if (strcmp(file->path, strcmp(path, "/") == 0 ? "/index.html" : path) == 0) {
            fwrite(file->bytes, 1, file->size, body);
            return (struct http_reply){MHD_HTTP_OK, file->content_type};
        }
    }
    fputs("not found; try / or /status.json\n", body);
    return (struct http_reply){MHD_HTTP_NOT_FOUND, HTTP_PLAIN_TEXT};
}

struct web *web_open(uv_loop_t *loop, int descriptor, struct web_sources sources,
                     struct error *error)
{
    struct web *web = memory_new(sizeof *web);
    web->sources = sources;
    struct http_site site = {.key = "web", .headers = headers, .context = web, .answer = answer};
    web->server = http_server_open(loop, descriptor, &site, error);
    if (!web->server) {
        free(web);
        return NULL;
    }
    web->blocks = block_search_open(loop, web->server, sources.state_dir);
    return web;
}

void web_set_hosts(struct web *web, const struct host_names *hosts)
{
    web->hosts = *hosts;
}

void web_close(struct web *web)
{
    block_search_close(web->blocks);
    http_server_close(web->server);
    free(web->status.text);
    free(web->history.text);
    free(web);
}
