#include "daemon/base/net/acceptor.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/events/events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Long enough to cost no processor time, and short against any client's patience. */
    RETRY_MILLISECONDS = 250
};

struct acceptor {
    uv_poll_t poll;
    uv_timer_t retry;
    int descriptor;
    const char *name;
    bool is_short; /* of descriptors or memory, at the last attempt */
    acceptor_callback *accepted;
    void *context;
};

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_retry(uv_timer_t *timer)
{
    struct acceptor *acceptor = timer->data;
    uv_poll_start(&acceptor->poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct acceptor *acceptor = poll->data;
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    int descriptor = accept4(acceptor->descriptor, (struct sockaddr *)&peer, &size,
                             SOCK_NONBLOCK | SOCK_CLOEXEC);
    bool is_short = descriptor < 0 &&
                    (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM);
    if (is_short && !acceptor->is_short)
        PUBLISH(clock_now(), EVENT_CLIENTS_WAIT, acceptor->name, strerror(errno));
    acceptor->is_short = is_short;
    /* The socket stays readable, so to go on polling it would be a busy loop. */
    if (is_short || status < 0) {
        uv_poll_stop(poll);
        uv_timer_start(&acceptor->retry, on_retry, RETRY_MILLISECONDS, 0);
    }
    if (descriptor >= 0)
        acceptor->accepted(acceptor->context, descriptor, (struct sockaddr *)&peer, size);
}

struct acceptor *acceptor_open(uv_loop_t *loop, int descriptor, const char *name,
                               acceptor_callback *accepted, void *context)
{
    struct acceptor *acceptor = memory_new(sizeof *acceptor);
    *acceptor = (struct acceptor){
        .descriptor = descriptor, .name = name, .accepted = accepted, .context = context};
    uv_poll_init(loop, &acceptor->poll, descriptor);
    uv_timer_init(loop, &acceptor->retry);
    acceptor->poll.data = acceptor->retry.data = acceptor;
    uv_poll_start(&acceptor->poll, UV_READABLE, on_readable);
    return acceptor;
}

static void on_timer_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void on_poll_closed(uv_handle_t *poll)
{
    struct acceptor *acceptor = poll->data;
    uv_close((uv_handle_t *)&acceptor->retry, on_timer_closed);
}

void acceptor_close(struct acceptor *acceptor)
{
    uv_timer_stop(&acceptor->retry);
    uv_close((uv_handle_t *)&acceptor->poll, on_poll_closed);
    close(acceptor->descriptor);
}
