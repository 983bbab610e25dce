#include "daemon/base/background.h"

#include "common/clock.h"
#include "common/condition.h"
#include "common/memory.h"
#include "daemon/base/events/events.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A busy disk can take a second or two over an fsync, which is no cause for a warning. */
    OVERDUE_SECONDS = 5,
    /* A thread cannot start while the process is at its limit of tasks or of memory. */
    START_RETRY_MILLISECONDS = 1000,
};

struct task {
    struct task *next;
    void (*run)(void *context), (*done)(void *context);
    void *context;
};

struct queue {
    struct queue *next;
    struct task *first; /* the one that runs */
    pthread_t thread;
    uv_async_t finished;
    uv_timer_t timer;
    bool is_overdue, has_thread;
    bool has_run, is_abandoned; /* guarded by `lock` */
    char name[];
};

static struct queue *queues, *abandoned_queues;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t some_task_has_run;

__attribute__((constructor)) static void make_condition(void)
{
    condition_init(&some_task_has_run);
}

/* Returns the link that points to the queue, or the one that ends the list. */
static struct queue **find(const char *name)
{
    struct queue **link = &queues;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static void *run_first(void *context)
{
    struct queue *queue = context;
    queue->first->run(queue->first->context);
    pthread_mutex_lock(&lock);
    queue->has_run = true;
    if (!queue->is_abandoned)
        uv_async_send(&queue->finished);
    pthread_cond_signal(&some_task_has_run);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void warn(struct queue *queue, const char *reason)
{
    if (!queue->is_overdue)
        PUBLISH(clock_now(), EVENT_TASK_OVERDUE, queue->name, reason);
    queue->is_overdue = true;
}

static void on_overdue(uv_timer_t *timer)
{
    struct error reason;
    error_format(&reason, "has taken over %d s", OVERDUE_SECONDS);
    warn(timer->data, reason.message);
}

static void start_first(uv_timer_t *timer)
{
    struct queue *queue = timer->data;
    queue->has_thread = pthread_create(&queue->thread, NULL, run_first, queue) == 0;
    if (queue->has_thread) {
        uv_timer_start(timer, on_overdue, OVERDUE_SECONDS * 1000UL, 0);
    } else {
        warn(queue, "has to wait, since no thread can be started");
        uv_timer_start(timer, start_first, START_RETRY_MILLISECONDS, 0);
    }
}

static void on_timer_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void on_async_closed(uv_handle_t *finished)
{
    struct queue *queue = finished->data;
    uv_close((uv_handle_t *)&queue->timer, on_timer_closed);
}

/* Moves on to the next task if the first has run, or does within `seconds`. */
static void advance(struct queue *queue, double seconds)
{
    double deadline = clock_now() + seconds;
    pthread_mutex_lock(&lock);
    for (bool late = false; !queue->has_run && !late;)
        late = !condition_wait_until(&some_task_has_run, &lock, deadline);
    bool has_run = queue->has_run;
    queue->has_run = false;
    pthread_mutex_unlock(&lock);
    if (!has_run)
        return;

    struct task *task = queue->first;
    pthread_join(queue->thread, NULL);
    uv_timer_stop(&queue->timer);
    if (queue->is_overdue)
        PUBLISH(clock_now(), EVENT_TASK_FINISHED, queue->name);
    queue->is_overdue = false;
    queue->first = task->next;
    if (queue->first) {
        start_first(&queue->timer);
    } else {
        *find(queue->name) = queue->next;
        uv_close((uv_handle_t *)&queue->finished, on_async_closed);
    }
    task->done(task->context);
    free(task);
}

static void on_finished(uv_async_t *finished)
{
    advance(finished->data, 0);
}

void background_run(uv_loop_t *loop, const char *name, void (*run)(void *context),
                    void (*done)(void *context), void *context)
{
    struct task *task = memory_copy(&(struct task){NULL, run, done, context}, sizeof *task);
    struct queue **link = find(name), *queue = *link;
    if (queue) {
        struct task *last = queue->first;
        while (last->next)
            last = last->next;
        last->next = task;
        return;
    }
    queue = *link = memory_new(sizeof *queue + strlen(name) + 1);
    memcpy(queue->name, name, strlen(name) + 1);
    queue->first = task;
    uv_async_init(loop, &queue->finished, on_finished);
    uv_timer_init(loop, &queue->timer);
    queue->finished.data = queue->timer.data = queue;
    start_first(&queue->timer);
}

bool background_is_busy(const char *name)
{
    return *find(name);
}

void background_wait(const char *name, double seconds)
{
    advance(*find(name), seconds);
}

void background_unref(const char *name)
{
    struct queue *queue = *find(name);
    uv_unref((uv_handle_t *)&queue->finished);
    uv_unref((uv_handle_t *)&queue->timer);
}

void background_abandon(const char *name)
{
    struct queue **link = find(name), *queue = *link;
    if (!queue)
        return;
    pthread_mutex_lock(&lock);
    queue->is_abandoned = true;
    pthread_mutex_unlock(&lock);
    if (queue->has_thread)
        pthread_detach(queue->thread);
    uv_close((uv_handle_t *)&queue->finished, NULL);
    uv_close((uv_handle_t *)&queue->timer, NULL);
    *link = queue->next;
    queue->next = abandoned_queues;
    abandoned_queues = queue;
}
