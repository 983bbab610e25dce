#include "daemon/mining/devices/process/process_launcher.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/mining/devices/process/child.h"

#include <stdlib.h>

enum {
    /* One worker is read no more at a time, so that a flood of hits leaves the loop to others. */
    MESSAGES_A_TURN = 32
};

struct worker_process {
    struct child child;
    struct worker_listener listener;
    uv_poll_t poll;
    unsigned references; /* the owner and the handle */
};

static void release(void *worker)
{
    struct worker_process *process = worker;
    if (--process->references == 0)
        free(process);
}

static void on_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct worker_process *process = poll->data;
    for (unsigned i = 0; process->child.descriptor >= 0 && (status < 0 || i < MESSAGES_A_TURN);
         i++) {
        struct message message;
        struct error error = {"the worker's socket failed"};
        enum message_result result =
            message_receive(process->child.descriptor, &message, 0, &error);
        if (result == MESSAGE_RECEIVED) {
            process->listener.received(process->listener.context, &message, clock_now());
            continue;
        }
        if (result == MESSAGE_CLOSED || status < 0)
            process->listener.lost(process->listener.context, error.message, clock_now());
        return;
    }
}

static void *start(void *context, const char *uuid, unsigned threads, uint32_t left_out,
                   const struct worker_listener *listener, int *pid, struct error *error)
{
    const struct process_launcher_setup *setup = context;
    struct child child;
    if (!(*uuid ? child_start_gpu(&child, uuid, setup->state_dir, left_out, error)
                : child_start_cpu(&child, threads, error)))
        return NULL;
    struct worker_process *process = memory_new(sizeof *process);
    *process = (struct worker_process){
        .child = child, .listener = *listener, .poll.data = process, .references = 2};
    int failure = uv_poll_init(setup->loop, &process->poll, child.descriptor);
    if (failure) {
        error_format(error, "cannot watch a worker: %s", uv_strerror(failure));
        child_stop(&process->child);
        free(process);
        return NULL;
    }
    uv_poll_start(&process->poll, UV_READABLE, on_readable);
    *pid = child.pid;
    return process;
}

static void send_message(void *worker, const struct message *message)
{
    const struct worker_process *process = worker;
    message_send(process->child.descriptor, message);
}

static void kill_process(void *worker)
{
    struct worker_process *process = worker;
    uv_close((uv_handle_t *)&process->poll, on_closed);
    child_kill(&process->child);
}

static bool reap(void *worker, struct error *how)
{
    struct worker_process *process = worker;
    if (!child_reap(&process->child, how))
        return false;
    release(process);
    return true;
}

struct launcher process_launcher(struct process_launcher_setup *setup)
{
    return (struct launcher){setup, start, send_message, kill_process, reap, release};
}
