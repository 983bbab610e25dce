#include "daemon/base/net/transfer.h"

#include "common/memory.h"

#include <stdlib.h>

/* A socket that libcurl wants to hear about. */
struct watch {
    uv_poll_t poll;
    curl_socket_t socket;
    struct transfer *transfer;
};

static void free_owner(uv_handle_t *handle)
{
    free(handle->data);
}

static void report_failure(const struct transfer *transfer)
{
    const char *advice = transfer->failure.advice.message;
    struct error text;
    error_format(&text, "%s%s%s", transfer->failure.reason.message, *advice ? "; " : "", advice);
    transfer->done(transfer->context, text.message);
}

static void advance(struct transfer *transfer, curl_socket_t socket, int events)
{
    int count;
    CURLMcode trouble = curl_multi_socket_action(transfer->multi, socket, events, &count);
    const CURLMsg *message = curl_multi_info_read(transfer->multi, &count);
    if (!trouble && !message)
        return;
    if (message)
        transfer->result = message->data.result;
    if (trouble)
        error_format(&transfer->failure.reason, "libcurl failed: %s", curl_multi_strerror(trouble));
    else if (transfer->result)
        route_explain(&transfer->route, transfer->easy, transfer->result, &transfer->failure);
    if (trouble || transfer->result)
        report_failure(transfer);
    else
        transfer->done(transfer->context, NULL);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct watch *watch = poll->data;
    /* On an error, libcurl finds the cause by trying the socket. */
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    advance(watch->transfer, watch->socket,
            (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
                (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *assigned)
{
    (void)easy;
    struct transfer *transfer = context;
    struct watch *watch = assigned;
    if (what == CURL_POLL_REMOVE) {
        if (watch)
            uv_close((uv_handle_t *)&watch->poll, free_owner);
        return 0;
    }
    if (!watch) {
        watch = memory_new(sizeof *watch);
        *watch = (struct watch){.poll.data = watch, .socket = socket, .transfer = transfer};
        if (uv_poll_init_socket(transfer->timer.loop, &watch->poll, socket) != 0) {
            free(watch);
            return -1;
        }
        curl_multi_assign(transfer->multi, socket, watch);
    }
    uv_poll_start(&watch->poll,
                  (what & CURL_POLL_IN ? UV_READABLE : 0) |
                      (what & CURL_POLL_OUT ? UV_WRITABLE : 0),
                  on_ready);
    return 0;
}

static void on_timeout(uv_timer_t *timer)
{
    advance(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static int set_timeout(CURLM *multi, long milliseconds, void *context)
{
    (void)multi;
    struct transfer *transfer = context;
    if (milliseconds < 0)
        uv_timer_stop(&transfer->timer);
    else
        uv_timer_start(&transfer->timer, on_timeout, (uint64_t)milliseconds, 0);
    return 0;
}

static void on_refused(uv_timer_t *timer)
{
    report_failure(timer->data);
}

/* The owner hears of it on the loop's next turn. */
static void refuse(struct transfer *transfer)
{
    uv_timer_start(&transfer->timer, on_refused, 0, 0);
}

static void connect_now(struct transfer *transfer)
{
    CURLMcode trouble = curl_multi_add_handle(transfer->multi, transfer->easy);
    if (!trouble)
        return;
    error_format(&transfer->failure.reason, "libcurl failed: %s", curl_multi_strerror(trouble));
    refuse(transfer);
}

static void on_addresses(void *context, const char *addresses, size_t size, const char *failure)
{
    (void)size;
    struct transfer *transfer = context;
    const struct route *route = &transfer->route;
    transfer->lookup = NULL;
    if (failure) {
        transfer->result = CURLE_COULDNT_RESOLVE_HOST;
        error_format(&transfer->failure.reason, "cannot find the address of %s%s: %s",
                     route->pool->proxy.host[0] ? "the proxy " : "", route->first_hop, failure);
        error_format(&transfer->failure.advice, "check the name and the network");
        refuse(transfer);
        return;
    }
    char *entry = memory_format("%s:%s", route->first_hop, addresses);
    transfer->addresses = curl_slist_append(NULL, entry);
    free(entry);
    curl_easy_setopt(transfer->easy, CURLOPT_RESOLVE, transfer->addresses);
    connect_now(transfer);
}

static void find_addresses(struct transfer *transfer)
{
    if (*transfer->route.name)
        transfer->lookup = network_look_up(transfer->network, LOOKUP_HOST, transfer->route.name,
                                           ROUTE_CONNECT_SECONDS, on_addresses, transfer);
    else
        connect_now(transfer);
}

static void on_ca_file(void *context, const char *contents, size_t size, const char *failure)
{
    struct transfer *transfer = context;
    transfer->lookup = NULL;
    if (failure) {
        error_format(&transfer->failure.reason, "cannot read certificates from ca_file %s: %s",
                     transfer->route.pool->ca_file, failure);
        error_format(&transfer->failure.advice, "check the path, and who may read the file");
        refuse(transfer);
        return;
    }
    struct curl_blob blob = {(void *)contents, size, CURL_BLOB_COPY};
    curl_easy_setopt(transfer->easy, CURLOPT_CAINFO_BLOB, &blob);
    find_addresses(transfer);
}

/* libcurl would read ca_file on the loop, and leave a thread behind for each look-up that hangs. */
static bool start(struct transfer *transfer, const struct pool_config *pool, const char *host,
                  uint16_t port, const char *path, struct error *error)
{
    if (!transfer->easy || !transfer->multi)
        return error_set(error, "libcurl cannot start");
    if (!route_apply(&transfer->route, transfer->easy, pool, host, port, path, error))
        return false;
    curl_multi_setopt(transfer->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(transfer->multi, CURLMOPT_SOCKETDATA, transfer);
    curl_multi_setopt(transfer->multi, CURLMOPT_TIMERFUNCTION, set_timeout);
    curl_multi_setopt(transfer->multi, CURLMOPT_TIMERDATA, transfer);
    if (pool->url.tls && pool->ca_file[0])
        transfer->lookup = network_look_up(transfer->network, LOOKUP_FILE, pool->ca_file,
                                           ROUTE_CONNECT_SECONDS, on_ca_file, transfer);
    else
        find_addresses(transfer);
    return true;
}

struct transfer *transfer_open(struct network *network, const struct pool_config *pool,
                               const char *host, uint16_t port, const char *path,
                               void (*done)(void *context, const char *failure), void *context)
{
    struct transfer *transfer = memory_new(sizeof *transfer);
    transfer->easy = curl_easy_init();
    transfer->multi = curl_multi_init();
    transfer->result = CURLE_FAILED_INIT;
    transfer->network = network;
    transfer->done = done;
    transfer->context = context;
    uv_timer_init(network_loop(network), &transfer->timer);
    transfer->timer.data = transfer;
    if (!start(transfer, pool, host, port, path, &transfer->failure.reason))
        refuse(transfer);
    return transfer;
}

void transfer_close(struct transfer *transfer)
{
    if (transfer->lookup)
        network_cancel(transfer->lookup);
    curl_multi_remove_handle(transfer->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_multi_cleanup(transfer->multi);
    curl_slist_free_all(transfer->addresses);
    uv_close((uv_handle_t *)&transfer->timer, free_owner);
}
