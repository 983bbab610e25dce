#include "daemon/report/monitoring/monitoring.h"

#include "common/memory.h"
#include "daemon/base/net/http.h"
#include "daemon/base/net/socket_server.h"
#include "daemon/report/monitoring/cgminer.h"
#include "daemon/report/monitoring/metrics.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct monitoring {
    struct snapshot_source snapshots;
    struct http_server *metrics;
    struct socket_server *cgminer_api;
    struct web *web;
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

const char *monitoring_address_text(char out[MONITORING_ADDRESS_SIZE],
                                    const struct listen_address *where)
{
    snprintf(out, MONITORING_ADDRESS_SIZE, strchr(where->host, ':') ? "[%s]:%u" : "%s:%u",
             where->host, where->port);
    return out;
}

/* Returns a listening socket, or -1. `key` names the setting. */
static int open_port(const struct listen_address *where, const char *key, struct error *error)
{
    union address address;
    bool is_v6 = strchr(where->host, ':');
    char shown[MONITORING_ADDRESS_SIZE];
    monitoring_address_text(shown, where);
    if (is_v6 ? uv_ip6_addr(where->host, where->port, &address.v6)
              : uv_ip4_addr(where->host, where->port, &address.v4)) {
        error_format(error, "%s: %s is not a numeric address", key, shown);
        return -1;
    }
    int descriptor = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0 ||
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(descriptor, &address.any, is_v6 ? sizeof address.v6 : sizeof address.v4) != 0 ||
        listen(descriptor, SOMAXCONN) != 0) {
        error_format(error, "%s: cannot listen on %s: %s; choose another address in [monitoring]",
                     key, shown, strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return -1;
    }
    if (url_is_loopback(where->host))
        log_info("%s: listening on %s", key, shown);
    else
        log_warning("%s: listening on %s, beyond loopback and without authentication; whoever "
                    "can reach it can read the statistics",
                    key, shown);
    return descriptor;
}

static struct http_reply answer_scraper(void *context, const struct http_request *request,
                                        FILE *body)
{
    const struct snapshot_source *snapshots = context;
    if (strcmp(request->path, "/metrics") == 0) {
        metrics_write(body, snapshots->take(snapshots->context));
        return (struct http_reply){MHD_HTTP_OK, METRICS_CONTENT_TYPE};
    }
    if (strcmp(request->path, "/healthz") == 0) {
        bool healthy = snapshots->take(snapshots->context)->healthy;
        fputs(healthy ? "ok\n" : "no usable device\n", body);
        return (struct http_reply){healthy ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE,
                                   HTTP_PLAIN_TEXT};
    }
    fputs("not found; try /metrics or /healthz\n", body);
    return (struct http_reply){MHD_HTTP_NOT_FOUND, HTTP_PLAIN_TEXT};
}

/* The API has no terminator: as in cgminer, what comes in the first read is the request. */
static size_t measure_api_request(const char *bytes, size_t size)
{
    (void)bytes;
    return size < SOCKET_SERVER_MAX_REQUEST ? size : 0;
}

static void on_api_request(void *context, struct socket_client *client, const char *bytes,
                           size_t size)
{
    const struct snapshot_source *snapshots = context;
    char *reply = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&reply, &length);
    if (out) {
        cgminer_answer(out, bytes ? bytes : "", size, snapshots->take(snapshots->context));
        putc('\0', out);
        fclose(out);
    }
    socket_server_reply(client, reply, length);
}

static const struct socket_protocol api_protocol = {
    .name = "cgminer_api",
    .type = UV_TCP,
    .max_clients = 64, /* far more monitors than a rig has, and few of its descriptors */
    .timeout = 3,      /* a monitor sends its request as soon as it has connected */
    .one_request = true,
    .measure = measure_api_request,
    .on_request = on_api_request,
};

static bool open_services(struct monitoring *monitoring, uv_loop_t *loop,
                          const struct config *config, struct web_sources sources,
                          struct error *error)
{
    if (config->metrics.port) {
        int descriptor = open_port(&config->metrics, "metrics", error);
        if (descriptor < 0)
            return false;
        struct http_site site = {
            .key = "metrics", .context = &monitoring->snapshots, .answer = answer_scraper};
        monitoring->metrics = http_server_open(loop, descriptor, &site, error);
        if (!monitoring->metrics)
            return false;
    }
    if (config->cgminer_api.port) {
        int descriptor = open_port(&config->cgminer_api, "cgminer_api", error);
        if (descriptor < 0)
            return false;
        monitoring->cgminer_api =
            socket_server_open(loop, descriptor, &api_protocol, &monitoring->snapshots);
    }
    if (config->web.port) {
        int descriptor = open_port(&config->web, "web", error);
        if (descriptor < 0)
            return false;
        monitoring->web = web_open(loop, descriptor, sources, error);
        if (!monitoring->web)
            return false;
    }
    return true;
}

struct monitoring *monitoring_open(uv_loop_t *loop, const struct config *config,
                                   struct web_sources sources, struct error *error)
{
    struct monitoring *monitoring = memory_new(sizeof *monitoring);
    monitoring->snapshots = sources.snapshots;
    if (open_services(monitoring, loop, config, sources, error))
        return monitoring;
    monitoring_close(monitoring);
    return NULL;
}

void monitoring_configure(struct monitoring *monitoring, const struct config *config)
{
    if (monitoring->web)
        web_set_hosts(monitoring->web, &config->web_hosts);
}

void monitoring_close(struct monitoring *monitoring)
{
    if (monitoring->web)
        web_close(monitoring->web);
    if (monitoring->metrics)
        http_server_close(monitoring->metrics);
    if (monitoring->cgminer_api)
        socket_server_close(monitoring->cgminer_api);
    free(monitoring);
}
