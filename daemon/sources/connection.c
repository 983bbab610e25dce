/* The two Stratum sources. Each runs its protocol over a stream, and follows the pool when it
 * redirects. */
#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/net/stream.h"
#include "daemon/sources/protocol.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    /* So many redirects in a row are followed. Hosted pools use one or two; more are a loop. */
    MAX_REDIRECTS = 5,
    /* A share, or a connection that lasts so many seconds, ends the row. */
    SETTLING_TIME = 30,
    /* The most seconds that a redirect can make us wait: as long as an unreachable pool does. */
    LONGEST_WAIT = 10,
    /* The first byte of what a TLS server may answer to plain text. */
    TLS_ALERT = 0x15,
};

struct connection {
    const struct protocol_type *type;
    struct network *network;
    struct protocol_setup setup;
    char host[URL_HOST_SIZE];
    double hashrate;

    struct stream *stream;
    void *protocol; /* once the stream is connected */
    double connected_at;
    bool has_answered; /* with more than a TLS alert */
    bool is_reconnecting;
    double reconnect_at;
    unsigned redirects;
};

static void disconnect(struct connection *connection)
{
    if (connection->protocol)
        connection->type->close(connection->protocol);
    if (connection->stream)
        stream_close(connection->stream);
    connection->protocol = NULL;
    connection->stream = NULL;
}

static void connect_anew(struct connection *connection);

/* This follows each call of the protocol, which cannot be closed from within itself. */
static void reconnect_if_asked(struct connection *connection, double now)
{
    if (!connection->is_reconnecting)
        return;
    disconnect(connection);
    if (now >= connection->reconnect_at)
        connect_anew(connection);
}

static void on_connected(void *context)
{
    struct connection *connection = context;
    connection->connected_at = clock_now();
    connection->protocol =
        connection->type->open(&connection->setup, connection->hashrate, connection->connected_at);
}

static void on_received(void *context, const uint8_t *bytes, size_t size)
{
    struct connection *connection = context;
    connection->has_answered |= *bytes != TLS_ALERT;
    connection->type->receive(connection->protocol, bytes, size, clock_now());
    reconnect_if_asked(connection, clock_now());
}

static void on_failed(void *context, const struct route_failure *failure)
{
    struct connection *connection = context;
    const struct source_listener *listener = &connection->setup.listener;
    const char *reason = failure->reason.message;
    if (!connection->protocol)
        source_end(listener, FAILURE_UNREACHABLE, failure->advice.message, "%s", reason);
    else if (!connection->has_answered)
        source_end(listener, FAILURE_CLOSED,
                   "check whether this port takes stratum+tcp://, stratum+ssl:// or "
                   "stratum2+tcp://, and that the pool has not banned this machine",
                   "%s, and it had sent no answer", reason);
    else
        source_end(listener, FAILURE_CLOSED, NULL, "%s%s", reason,
                   connection->type->is_mid_message(connection->protocol)
                       ? ", and its last message was cut short"
                       : "");
}

static void connect_anew(struct connection *connection)
{
    struct stream_listener listener = {connection, on_connected, on_received, on_failed};
    connection->is_reconnecting = connection->has_answered = false;
    connection->stream = stream_open(connection->network, connection->setup.config,
                                     connection->host, connection->setup.port, &listener);
}

static void write_bytes(void *context, const void *bytes, size_t size)
{
    struct connection *connection = context;
    stream_write(connection->stream, bytes, size);
}

static void reconnect(void *context)
{
    struct connection *connection = context;
    connection->is_reconnecting = true;
    connection->reconnect_at = 0;
    connection->setup.listener.job(connection->setup.listener.context, NULL, false);
}

static bool redirect(void *context, const char *host, uint16_t port, double wait)
{
    struct connection *connection = context;
    const struct source_listener *listener = &connection->setup.listener;
    const struct pool_config *config = connection->setup.config;
    double now = clock_now();
    if (*host && !url_is_host(host)) {
        source_notice(listener, LOG_LEVEL_WARNING, "ignoring a redirect to what is no host name");
        return false;
    }
    if (*host && strcasecmp(host, config->url.host) != 0 && !config->allow_redirect) {
        source_notice(listener, LOG_LEVEL_WARNING,
                      "ignoring a redirect to another host, %s; set allow_redirect = true to "
                      "follow it",
                      host);
        return false;
    }
    if (now - connection->connected_at >= SETTLING_TIME)
        connection->redirects = 0;
    if (connection->redirects == MAX_REDIRECTS) {
        source_notice(listener, LOG_LEVEL_WARNING,
                      "it has redirected more than %d times in a row; staying here", MAX_REDIRECTS);
        return false;
    }
    connection->redirects++;
    if (*host)
        snprintf(connection->host, sizeof connection->host, "%s", host);
    if (port)
        connection->setup.port = port;
    source_notice(listener, LOG_LEVEL_INFO, "connecting anew to %s:%u", connection->host,
                  connection->setup.port);
    reconnect(connection);
    connection->reconnect_at = now + fmin(wait, LONGEST_WAIT);
    return true;
}

static void *open_connection(const struct protocol_type *type, const struct source_setup *setup)
{
    struct connection *connection = memory_new(sizeof *connection);
    if (!*setup->reconnect_state)
        *setup->reconnect_state = memory_new(sizeof(struct reconnect_state));
    connection->type = type;
    connection->network = setup->network;
    connection->hashrate = setup->hashrate;
    memcpy(connection->host, setup->config->url.host, sizeof connection->host);
    connection->setup = (struct protocol_setup){.config = setup->config,
                                                .host = connection->host,
                                                .port = setup->config->url.port,
                                                .listener = setup->listener,
                                                .job_timeout = setup->job_timeout,
                                                .learnt = *setup->reconnect_state,
                                                .context = connection,
                                                .write = write_bytes,
                                                .reconnect = reconnect,
                                                .redirect = redirect};
    connect_anew(connection);
    return connection;
}

static void *open_stratum1(const struct source_setup *setup, double now)
{
    (void)now;
    return open_connection(&stratum1_protocol, setup);
}

static void *open_stratum2(const struct source_setup *setup, double now)
{
    (void)now;
    return open_connection(&stratum2_protocol, setup);
}

static void submit(void *source, const struct share *share, double now)
{
    struct connection *connection = source;
    if (!connection->protocol) {
        source_withhold(&connection->setup.listener, share, VERDICT_STALE,
                        "its connection had ended");
        return;
    }
    connection->redirects = 0;
    connection->type->submit(connection->protocol, share, now);
}

static void tick(void *source, double hashrate, double now)
{
    struct connection *connection = source;
    connection->hashrate = hashrate;
    if (connection->protocol)
        connection->type->tick(connection->protocol, hashrate, now);
    reconnect_if_asked(connection, now);
}

static void close_connection(void *source)
{
    disconnect(source);
    free(source);
}

const struct source_type stratum1_source = {
    .name = "stratum1",
    .read_payout = payout_inspect,
    .open = open_stratum1,
    .submit = submit,
    .tick = tick,
    .close = close_connection,
    .forget = free,
};

const struct source_type stratum2_source = {
    .name = "stratum2",
    .check = stratum2_check,
    .read_payout = payout_inspect,
    .open = open_stratum2,
    .submit = submit,
    .tick = tick,
    .close = close_connection,
    .forget = free,
};
