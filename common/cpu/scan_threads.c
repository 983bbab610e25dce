#include "common/cpu/scan_threads.h"

#include "common/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* A thread takes so many hashes at a time: a millisecond or so, after which it sees a cancel.
     */
    CHUNK_HASHES = 32768,
    /* This is added to the process's own, so that other programs get nine tenths of a shared core.
     */
    NICENESS = 10,
};

struct task {
    struct scan_threads *group;
    struct scan_plan plan;
    uint64_t next_nonce, end_nonce; /* what no thread has begun */
    unsigned chunks_running;
    struct report report; /* since the last one was taken */
    uint64_t reports_taken;
};

/* The nonces that one thread is searching. Their hits go out at once, and their hashes at the end.
 */
struct chunk {
    struct scan scan;
    struct task *task;
    uint32_t hits;
    uint32_t latest_hits; /* those that went into the task's report number `latest_report` */
    uint64_t latest_report;
};

struct scan_threads {
    const struct scanner *scanner;
    int event;
    pthread_mutex_t lock; /* guards what follows, but for a running task's plan */
    pthread_cond_t work_added, report_taken;
    bool stopping;
    struct task tasks[MESSAGE_MAX_QUEUE]; /* a ring */
    size_t oldest, task_count;
    unsigned thread_count;
    pthread_t threads[];
};

static struct task *task_at(struct scan_threads *group, size_t age)
{
    return &group->tasks[(group->oldest + age) % MESSAGE_MAX_QUEUE];
}

static bool has_ended(const struct task *task)
{
    return task->next_nonce == task->end_nonce && task->chunks_running == 0;
}

static uint32_t unsent_hits(const struct chunk *chunk)
{
    return chunk->latest_report == chunk->task->reports_taken ? chunk->latest_hits : 0;
}

static void on_hit(void *context, struct hit hit)
{
    struct chunk *chunk = context;
    struct task *task = chunk->task;
    struct scan_threads *group = task->group;
    pthread_mutex_lock(&group->lock);
    while (task->report.hit_count == MESSAGE_MAX_HITS && !group->stopping)
        pthread_cond_wait(&group->report_taken, &group->lock);
    bool is_first = task->report.hit_count == 0;
    if (!group->stopping)
        task->report.hits[task->report.hit_count++] = hit;
    chunk->hits++;
    chunk->latest_hits = unsent_hits(chunk) + 1;
    chunk->latest_report = task->reports_taken;
    pthread_mutex_unlock(&group->lock);
    if (is_first)
        eventfd_write(group->event, 1);
}

/* Waits for nonces that no thread has begun, and claims some. Returns false when the group
 * stops. */
static bool claim_chunk(struct scan_threads *group, struct chunk *out)
{
    pthread_mutex_lock(&group->lock);
    struct task *task = NULL;
    while (!task && !group->stopping) {
        for (size_t age = 0; age < group->task_count && !task; age++)
            if (task_at(group, age)->next_nonce < task_at(group, age)->end_nonce)
                task = task_at(group, age);
        if (!task)
            pthread_cond_wait(&group->work_added, &group->lock);
    }
    if (task) {
        uint32_t strides = CHUNK_HASHES / task->plan.version_count / SCAN_STRIDE;
        uint32_t count = (strides ? strides : 1) * SCAN_STRIDE;
        if (count > task->end_nonce - task->next_nonce)
            count = (uint32_t)(task->end_nonce - task->next_nonce);
        *out = (struct chunk){{&task->plan, (uint32_t)task->next_nonce, count, on_hit, out},
                              .task = task};
        task->next_nonce += count;
        task->chunks_running++;
    }
    pthread_mutex_unlock(&group->lock);
    return task != NULL;
}

static void finish_chunk(struct scan_threads *group, const struct chunk *chunk)
{
    struct task *task = chunk->task;
    pthread_mutex_lock(&group->lock);
    task->report.hashes += (uint64_t)chunk->scan.nonce_count * task->plan.version_count;
    task->report.earlier_hits += chunk->hits - unsent_hits(chunk);
    task->chunks_running--;
    bool ended = has_ended(task);
    pthread_mutex_unlock(&group->lock);
    if (ended)
        eventfd_write(group->event, 1);
}

static void *run_thread(void *context)
{
    struct scan_threads *group = context;
    /* On Linux each thread has its own priority, so the one that answers the daemon keeps its. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    struct chunk chunk;
    while (claim_chunk(group, &chunk)) {
        group->scanner->run(&chunk.scan);
        finish_chunk(group, &chunk);
    }
    return NULL;
}

struct scan_threads *scan_threads_start(const struct scanner *scanner, unsigned threads,
                                        struct error *error)
{
    struct scan_threads *group = memory_new(sizeof *group + threads * sizeof(pthread_t));
    group->scanner = scanner;
    pthread_mutex_init(&group->lock, NULL);
    pthread_cond_init(&group->work_added, NULL);
    pthread_cond_init(&group->report_taken, NULL);
    group->event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int failure = group->event < 0 ? errno : 0;
    while (!failure && group->thread_count < threads) {
        failure = pthread_create(&group->threads[group->thread_count], NULL, run_thread, group);
        group->thread_count += !failure;
    }
    if (!failure)
        return group;
    error_format(error, "cannot start thread %u of %u: %s; lower cpu_threads",
                 group->thread_count + 1, threads, strerror(failure));
    scan_threads_stop(group);
    return NULL;
}

void scan_threads_stop(struct scan_threads *group)
{
    pthread_mutex_lock(&group->lock);
    group->stopping = true;
    pthread_mutex_unlock(&group->lock);
    pthread_cond_broadcast(&group->work_added);
    pthread_cond_broadcast(&group->report_taken);
    for (unsigned i = 0; i < group->thread_count; i++)
        pthread_join(group->threads[i], NULL);
    pthread_cond_destroy(&group->work_added);
    pthread_cond_destroy(&group->report_taken);
    pthread_mutex_destroy(&group->lock);
    if (group->event >= 0)
        close(group->event);
    free(group);
}

bool scan_threads_add(struct scan_threads *group, const struct work *work, struct error *error)
{
    /* Only this thread moves the ring's ends, and no other looks past them. */
    if (group->task_count == MESSAGE_MAX_QUEUE)
        return error_set(error, "was given more than %d works at once", MESSAGE_MAX_QUEUE);
    struct task *task = task_at(group, group->task_count);
    task->group = group;
    scan_prepare(&task->plan, work);
    task->next_nonce = work->nonce_first;
    task->end_nonce = work->nonce_first + work->nonce_count;
    task->report = (struct report){.work_id = work->id};

    pthread_mutex_lock(&group->lock);
    group->task_count++;
    pthread_mutex_unlock(&group->lock);
    pthread_cond_broadcast(&group->work_added);
    return true;
}

void scan_threads_cancel(struct scan_threads *group)
{
    pthread_mutex_lock(&group->lock);
    for (size_t age = 0; age < group->task_count; age++)
        task_at(group, age)->end_nonce = task_at(group, age)->next_nonce;
    pthread_mutex_unlock(&group->lock);
    eventfd_write(group->event, 1);
}

int scan_threads_descriptor(const struct scan_threads *group)
{
    return group->event;
}

bool scan_threads_take_report(struct scan_threads *group, bool even_if_early, struct report *out)
{
    eventfd_t ignored;
    eventfd_read(group->event, &ignored);

    pthread_mutex_lock(&group->lock);
    struct task *task = task_at(group, 0);
    bool is_due = group->task_count && (even_if_early || task->report.hit_count || has_ended(task));
    if (is_due) {
        *out = task->report;
        out->finished = has_ended(task);
        task->report.hashes = task->report.hit_count = task->report.earlier_hits = 0;
        task->reports_taken++;
        group->oldest += out->finished;
        group->task_count -= out->finished;
    }
    pthread_mutex_unlock(&group->lock);
    if (is_due) {
        pthread_cond_broadcast(&group->report_taken);
        eventfd_write(group->event, 1); /* the next work's report may be due as well */
    }
    return is_due;
}
