/* libcurl makes the connection, and from then on only carries the bytes. */
#include "daemon/base/net/stream.h"

#include "common/memory.h"
#include "daemon/base/net/transfer.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* This is one TLS record. */
    READ_SIZE = 16 * 1024,
    /* This is several times all the shares that may await a reply. */
    MAX_QUEUED = 4 * 1024 * 1024,
};

/* Chunks never move, since OpenSSL wants an unfinished write repeated from the same address. */
struct chunk {
    struct chunk *next;
    size_t size, sent;
    uint8_t bytes[];
};

struct stream {
    struct stream_listener listener;
    struct transfer *transfer;
    uv_poll_t poll; /* set up once `is_connected` */
    uv_idle_t idle; /* runs while there may be more to read, or a failure to report */
    unsigned open_handles;
    bool is_connected, has_failed;
    struct route_failure failure;
    CURLcode write_error; /* ends the stream once all that has arrived is read */
    struct chunk *first, *last;
    size_t queued;
};

static void on_idle(uv_idle_t *idle);
static void on_ready(uv_poll_t *poll, int status, int events);

/* The listener hears of it on the loop's next turn. */
static void fail(struct stream *stream, const struct route_failure *failure)
{
    stream->has_failed = true;
    stream->failure = *failure;
    if (stream->is_connected)
        uv_poll_stop(&stream->poll);
    uv_idle_start(&stream->idle, on_idle);
}

static void fail_with(struct stream *stream, CURLcode result)
{
    struct route_failure failure;
    route_explain(&stream->transfer->route, stream->transfer->easy, result, &failure);
    fail(stream, &failure);
}

static void drop_first_chunk(struct stream *stream)
{
    struct chunk *chunk = stream->first;
    stream->first = chunk->next;
    stream->queued -= chunk->size;
    explicit_bzero(chunk->bytes, chunk->size); /* a log-in holds a password */
    free(chunk);
}

/* A write that fails is left for reading to explain: the peer's last words may still be unread. */
static void send_queued(struct stream *stream)
{
    CURLcode result = CURLE_OK;
    while (stream->first && result != CURLE_AGAIN) {
        struct chunk *chunk = stream->first;
        size_t sent = 0;
        result = curl_easy_send(stream->transfer->easy, chunk->bytes + chunk->sent,
                                chunk->size - chunk->sent, &sent);
        chunk->sent += sent;
        if (result != CURLE_OK && result != CURLE_AGAIN) {
            stream->write_error = result;
            uv_idle_start(&stream->idle, on_idle);
            result = CURLE_AGAIN;
        } else if (chunk->sent == chunk->size) {
            drop_first_chunk(stream);
        }
    }
    uv_poll_start(&stream->poll, UV_READABLE | (stream->first ? UV_WRITABLE : 0), on_ready);
}

/* One read at a time, so that a flood leaves the loop its turn. TLS may hold more than the socket
 * shows, so reading goes on until there is nothing. */
static void receive(struct stream *stream)
{
    uint8_t bytes[READ_SIZE];
    size_t size = 0;
    CURLcode result = curl_easy_recv(stream->transfer->easy, bytes, sizeof bytes, &size);
    if (result == CURLE_AGAIN && !stream->write_error) {
        uv_idle_stop(&stream->idle);
    } else if (result != CURLE_OK) {
        fail_with(stream, result == CURLE_AGAIN ? stream->write_error : result);
    } else if (size == 0) {
        fail(stream, &(struct route_failure){.reason = {"the pool closed the connection"}});
    } else {
        uv_idle_start(&stream->idle, on_idle);
        stream->listener.received(stream->listener.context, bytes, size);
    }
}

static void on_idle(uv_idle_t *idle)
{
    struct stream *stream = idle->data;
    if (!stream->has_failed) {
        receive(stream);
        return;
    }
    uv_idle_stop(idle);
    stream->listener.failed(stream->listener.context, &stream->failure);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct stream *stream = poll->data;
    if (status < 0) /* libuv has stopped polling; reading will tell why */
        stream->write_error = CURLE_RECV_ERROR;
    else if (events & UV_WRITABLE && !stream->write_error)
        send_queued(stream);
    receive(stream);
}

static void on_connected(void *context, const char *failure)
{
    struct stream *stream = context;
    curl_socket_t socket = CURL_SOCKET_BAD;
    if (!failure)
        curl_easy_getinfo(stream->transfer->easy, CURLINFO_ACTIVESOCKET, &socket);
    if (failure || uv_poll_init_socket(stream->idle.loop, &stream->poll, socket) != 0) {
        fail(stream, failure
                         ? &stream->transfer->failure
                         : &(struct route_failure){.reason = {"the connection ended as it began"}});
        return;
    }
    stream->is_connected = true;
    stream->open_handles++;
    uv_poll_start(&stream->poll, UV_READABLE, on_ready);
    uv_idle_start(&stream->idle, on_idle);
    stream->listener.connected(stream->listener.context);
}

struct stream *stream_open(struct network *network, const struct pool_config *pool,
                           const char *host, uint16_t port, const struct stream_listener *listener)
{
    struct stream *stream = memory_new(sizeof *stream);
    stream->listener = *listener;
    uv_idle_init(network_loop(network), &stream->idle);
    stream->idle.data = stream->poll.data = stream;
    stream->open_handles = 1;
    stream->transfer = transfer_open(network, pool, host, port, "", on_connected, stream);
    curl_easy_setopt(stream->transfer->easy, CURLOPT_CONNECT_ONLY, 1L);
    return stream;
}

void stream_write(struct stream *stream, const void *bytes, size_t size)
{
    if (stream->has_failed || stream->write_error || size == 0)
        return;
    if (size > MAX_QUEUED - stream->queued) {
        fail(stream, &(struct route_failure){
                         .reason = {"the pool has stopped reading: 4 MiB are waiting to be sent"}});
        return;
    }
    struct chunk *chunk = memory_new(sizeof *chunk + size);
    chunk->size = size;
    memcpy(chunk->bytes, bytes, size);
    *(stream->first ? &stream->last->next : &stream->first) = chunk;
    stream->last = chunk;
    stream->queued += size;
    if (stream->first == chunk)
        send_queued(stream);
}

static void on_closed(uv_handle_t *handle)
{
    struct stream *stream = handle->data;
    if (--stream->open_handles == 0)
        free(stream);
}

void stream_close(struct stream *stream)
{
    uv_close((uv_handle_t *)&stream->idle, on_closed);
    if (stream->is_connected)
        uv_close((uv_handle_t *)&stream->poll, on_closed);
    transfer_close(stream->transfer);
    while (stream->first)
        drop_first_chunk(stream);
}
