/* All of a node source's input and output: it reads the cookie, and carries the session's calls
 * over HTTP. */
#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/release.h"
#include "common/text/text.h"
#include "daemon/base/background.h"
#include "daemon/base/net/transfer.h"
#include "daemon/chain/chain.h"
#include "daemon/chain/cookie_path.h"
#include "daemon/sources/node/refusal.h"
#include "daemon/sources/node/session.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A reply up to this size is parsed on the loop, in under a millisecond. */
    SMALL_REPLY = 32 * 1024,
    TRACED_BYTES = 16 * 1024,
    PATIENT_TIMEOUT = 3600, /* seconds */
    /* Bytes of a node's configuration file. Core's own example has 30,000. */
    MAX_SETTINGS = 1024 * 1024,
};

struct login {
    char user[URL_CREDENTIAL_SIZE], password[URL_CREDENTIAL_SIZE];
};

struct http_source {
    struct source_setup setup;
    struct login login;
    struct cookie_task *cookie;   /* while it is being read */
    struct node_session *session; /* after that */
    unsigned calls;               /* that have not been released; it outlives them */
    bool is_closed;
};

struct cookie_task {
    struct http_source *source;  /* NULL once that is closed */
    char path[CONFIG_PATH_SIZE]; /* "" until it is found, where none is named */
    char chain[CONFIG_NAME_SIZE];
    unsigned port;
    struct login login;
    bool is_read;
    int cause; /* the errno of a read that failed */
    struct error error;
};

struct rpc_call {
    struct rpc_call **slot; /* NULL once it is cancelled */
    struct http_source *source;
    struct rpc_request request;
    void *argument;
    double started;

    struct transfer *transfer; /* NULL while the reply is being parsed */
    struct curl_slist *headers;
    char *sent, *received;
    size_t size, capacity;
    bool is_too_large;
    long status;
    struct rpc_reply reply;
};

static void trace(const struct rpc_call *call, bool sent, const char *text, size_t size)
{
    const struct source_listener *listener = &call->source->setup.listener;
    if (!listener->trace || call->request.is_poll || call->source->is_closed)
        return;
    char *line = size > TRACED_BYTES
                     ? memory_format("%.*s... (%zu bytes in all)", TRACED_BYTES, text, size)
                     : memory_format("%.*s", (int)size, text);
    listener->trace(listener->context, sent, line);
    free(line);
}

static void free_if_done(struct http_source *source)
{
    if (!source->is_closed || source->calls)
        return;
    sodium_memzero(source, sizeof *source);
    free(source);
}

static void release(struct rpc_call *call)
{
    call->source->calls--;
    free_if_done(call->source);
    if (call->transfer)
        transfer_close(call->transfer);
    curl_slist_free_all(call->headers);
    rpc_reply_clear(&call->reply);
    free(call->argument);
    free(call->sent);
    free(call->received);
    free(call);
}

static void finish(void *context)
{
    struct rpc_call *call = context;
    if (call->slot) {
        *call->slot = NULL;
        call->reply.now = clock_now();
        /* These two quote the peer, which may echo the password. */
        text_mask(call->reply.reject_reason, call->source->login.password);
        if (call->reply.outcome == RPC_REFUSED)
            text_mask(call->reply.error.message, call->source->login.password);
        call->request.done(call->request.context, &call->reply);
    }
    release(call);
}

static void parse(void *context)
{
    struct rpc_call *call = context;
    rpc_read_reply(&call->reply, &call->request, call->status, call->received, call->size);
    free(call->received);
    call->received = NULL;
}

static void copy_header(CURL *easy, const char *name, char *out, size_t capacity)
{
    struct curl_header *header;
    if (curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK)
        text_copy(out, capacity, header->value);
}

static enum rpc_breakdown breakdown_of(const struct transfer *transfer)
{
    long cause = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &cause);
    bool has_proxy = *transfer->route.pool->proxy.host;
    switch (transfer->result) {
    case CURLE_COULDNT_CONNECT:
        return cause == ECONNREFUSED && !has_proxy ? RPC_NOT_LISTENING : RPC_BROKEN;
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
        return RPC_HUNG_UP;
    case CURLE_UNSUPPORTED_PROTOCOL: /* libcurl's code for a reply with no status line */
    case CURLE_WEIRD_SERVER_REPLY:
        return RPC_NOT_HTTP;
    case CURLE_SSL_CONNECT_ERROR:
        return RPC_NO_TLS;
    case CURLE_PEER_FAILED_VERIFICATION:
        return RPC_UNTRUSTED;
    default:
        return RPC_BROKEN;
    }
}

static void on_transferred(void *context, const char *failure)
{
    struct rpc_call *call = context;
    struct rpc_reply *reply = &call->reply;
    CURL *easy = call->transfer->easy;
    reply->latency = clock_now() - call->started;
    if (failure) {
        reply->outcome = call->is_too_large ? RPC_MALFORMED : RPC_UNREACHABLE;
        reply->breakdown = breakdown_of(call->transfer);
        if (call->is_too_large)
            error_format(&reply->error, "its reply is over the limit of %g MiB",
                         (double)rpc_reply_limit(&call->request) / 0x1p20);
        else
            reply->error = call->transfer->failure.reason;
        reply->advice = call->transfer->failure.advice.message;
        finish(call);
        return;
    }
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &call->status);
    copy_header(easy, "X-Long-Polling", reply->long_polling, sizeof reply->long_polling);
    copy_header(easy, "X-Roll-NTime", reply->roll_time, sizeof reply->roll_time);
    copy_header(easy, "X-Reject-Reason", reply->reject_reason, sizeof reply->reject_reason);
    trace(call, false, call->received, call->size);
    transfer_close(call->transfer);
    call->transfer = NULL;
    if (call->size <= SMALL_REPLY) {
        parse(call);
        finish(call);
        return;
    }
    const struct source_setup *setup = &call->source->setup;
    char *queue = memory_format("parsing a reply of pool %s", setup->config->name);
    background_run(network_loop(setup->network), queue, parse, finish, call);
    free(queue);
}

static size_t on_data(char *bytes, size_t one, size_t size, void *context)
{
    (void)one;
    struct rpc_call *call = context;
    call->is_too_large = size > rpc_reply_limit(&call->request) - call->size;
    if (call->is_too_large)
        return 0;
    if (call->size + size >= call->capacity) {
        call->capacity = 2 * (call->size + size) + 1;
        call->received = memory_resize(call->received, call->capacity);
    }
    memcpy(call->received + call->size, bytes, size);
    call->size += size;
    call->received[call->size] = '\0';
    return size;
}

static void set_options(struct rpc_call *call, CURL *easy)
{
    static const char *const headers[] = {
        "Content-Type: application/json", "X-Mining-Extensions: longpoll rollntime reject-reason",
        "Expect:", /* which would cost a block a round trip */
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        call->headers = curl_slist_append(call->headers, headers[i]);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, HASHWARP_AGENT);
    curl_easy_setopt(easy, CURLOPT_USERNAME, call->source->login.user);
    curl_easy_setopt(easy, CURLOPT_PASSWORD, call->source->login.password);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, call->sent);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT,
                     (long)(call->request.is_patient ? PATIENT_TIMEOUT : SOURCE_REPLY_TIMEOUT));
}

/* The caller frees it. */
static char *path_for(const struct rpc_request *request, const struct url *url)
{
    if (!request->wallet)
        return memory_format("%s", request->path ? request->path : url->path);
    char *name = curl_easy_escape(NULL, request->wallet, 0);
    char *path = memory_format("wallet/%s", name);
    curl_free(name);
    return path;
}

static void start_call(void *context, struct rpc_call **slot, const struct rpc_request *request)
{
    struct http_source *source = context;
    const struct url *url = &source->setup.config->url;
    struct rpc_call *call = *slot = memory_new(sizeof *call);
    *call = (struct rpc_call){
        .slot = slot,
        .source = source,
        .request = *request,
        .argument =
            request->argument ? memory_copy(request->argument, request->argument_size) : NULL,
        .started = clock_now(),
        .sent = rpc_encode(request),
        .received = memory_new(1),
    };
    call->request.argument = call->argument;
    source->calls++;
    trace(call, true, call->sent, strlen(call->sent));
    char *path = path_for(request, url);
    call->transfer =
        transfer_open(source->setup.network, source->setup.config, url->host,
                      request->port ? request->port : url->port, path, on_transferred, call);
    free(path);
    set_options(call, call->transfer->easy);
}

static void cancel_call(struct rpc_call **slot)
{
    struct rpc_call *call = *slot;
    *slot = NULL;
    call->slot = NULL;
    if (call->transfer)
        release(call);
}

static void open_session(struct http_source *source)
{
    source->session =
        node_session_open(&source->setup, (struct rpc_client){source, start_call, cancel_call});
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static char *read_settings(const char *path)
{
    size_t size;
    struct error unused;
    return file_read(path, MAX_SETTINGS, &size, &unused);
}

static void read_cookie(void *context)
{
    struct cookie_task *task = context;
    if (!*task->path &&
        !cookie_path_find(task->path, getenv("HOME"), task->port, task->chain,
                          &(struct cookie_files){exists, read_settings}, &task->error))
        return;
    size_t size;
    char *text = file_read(task->path, URL_CREDENTIAL_SIZE - 1, &size, &task->error);
    if (!text) {
        task->cause = errno;
        return;
    }
    const char *colon = strchr(text, ':');
    struct login *login = &task->login;
    if (colon) {
        snprintf(login->user, sizeof login->user, "%.*s", (int)(colon - text), text);
        snprintf(login->password, sizeof login->password, "%.*s", (int)strcspn(colon + 1, "\r\n"),
                 colon + 1);
    }
    task->is_read = colon || error_set(&task->error, "%s does not hold USER:PASSWORD", task->path);
    sodium_memzero(text, size);
    free(text);
}

static void on_cookie(void *context)
{
    struct cookie_task *task = context;
    struct http_source *source = task->source;
    if (source) {
        source->cookie = NULL;
        source->login = task->login;
        if (task->is_read && !*source->setup.config->cookie_file)
            source_notice(&source->setup.listener, LOG_LEVEL_INFO, "using the cookie %s",
                          task->path);
        struct failure failure =
            refusal_of_cookie(source->setup.config, task->error.message, task->cause);
        if (task->is_read)
            open_session(source);
        else
            source->setup.listener.ended(source->setup.listener.context, &failure, "");
    }
    sodium_memzero(task, sizeof *task);
    free(task);
}

static void *open_source(const struct source_setup *setup, double now)
{
    (void)now;
    const struct pool_config *config = setup->config;
    struct http_source *source = memory_new(sizeof *source);
    source->setup = *setup;
    if (!config_uses_cookie(config)) {
        memcpy(source->login.user, config->user, sizeof source->login.user);
        memcpy(source->login.password, config->password, sizeof source->login.password);
        open_session(source);
        return source;
    }
    source->cookie = memory_new(sizeof *source->cookie);
    source->cookie->source = source;
    memcpy(source->cookie->path, config->cookie_file, sizeof source->cookie->path);
    memcpy(source->cookie->chain, config->chain, sizeof source->cookie->chain);
    source->cookie->port = config->url.port;
    char *queue = memory_format("reading %s", *config->cookie_file ? config->cookie_file
                                                                   : "a cookie in its usual place");
    background_run(network_loop(setup->network), queue, read_cookie, on_cookie, source->cookie);
    free(queue);
    return source;
}

static bool check(const struct pool_config *config, struct error *error)
{
    return chain_check_name(config->chain, error);
}

static void submit(void *context, const struct share *share, double now)
{
    (void)now;
    const struct http_source *source = context;
    node_session_submit(source->session, share);
}

static void tick(void *context, double hashrate, double now)
{
    const struct http_source *source = context;
    if (source->session)
        node_session_tick(source->session, hashrate, now);
}

static void close_source(void *context)
{
    struct http_source *source = context;
    if (source->cookie)
        source->cookie->source = NULL;
    if (source->session)
        node_session_close(source->session);
    source->is_closed = true;
    free_if_done(source);
}

const struct source_type node_source = {
    .name = "node",
    .always_connected = true,
    .has_secret_user = true,
    .check = check,
    .read_payout = payout_describe_own,
    .open = open_source,
    .submit = submit,
    .tick = tick,
    .close = close_source,
    .forget = node_session_forget,
};
