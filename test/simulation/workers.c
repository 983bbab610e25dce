#include "common/bytes.h"
#include "common/memory.h"
#include "test/harness/unit.h"
#include "test/simulation/world.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKETS = 1024,
    REMEMBERED = 32, /* works in each */
};

struct virtual_worker {
    struct worker_listener listener;
    struct virtual_gpu *gpu;
    bool is_ready, is_killed;
    size_t count;
    struct task {
        struct work work;
        uint64_t done;
        unsigned reloads; /* before it was given */
        bool is_cancelled;
    } queue[MESSAGE_MAX_QUEUE];
};

static struct bucket {
    struct work works[REMEMBERED];
    size_t total;
} buckets[BUCKETS];

/* These two take the place of common/pow/hash.c. Every header is a hit; with an even nonce, a
 * share. */
void hash_sha256d(uint8_t out[HASH_SIZE], const void *data, size_t size)
{
    bool is_odd = size == HEADER_SIZE && ((const uint8_t *)data)[HEADER_NONCE] & 1;
    memset(out, 0, HASH_SIZE);
    memset(out, 0xff, is_odd ? 28 : 24);
}

void hash_pair(uint8_t out[HASH_SIZE], const uint8_t left[HASH_SIZE],
               const uint8_t right[HASH_SIZE])
{
    for (size_t i = 0; i < HASH_SIZE; i++)
        out[i] = left[i] ^ right[i];
}

void workers_forget_headers(void)
{
    memset(buckets, 0, sizeof buckets);
}

static bool overlap(const struct work *a, const struct work *b)
{
    if (a->nonce_first >= b->nonce_first + b->nonce_count ||
        b->nonce_first >= a->nonce_first + a->nonce_count ||
        memcmp(a->header + 4, b->header + 4, HEADER_NONCE - 4) != 0)
        return false;
    /* Both lists rise. */
    for (uint32_t i = 0, j = 0; i < a->version_count && j < b->version_count;) {
        uint32_t left = work_version(a, i), right = work_version(b, j);
        if (left == right)
            return true;
        ++*(left < right ? &i : &j);
    }
    return false;
}

static void remember(const struct work *work)
{
    assert_true(work_is_valid(work));
    struct bucket *bucket = &buckets[bytes_load_le32(work->header + HEADER_MERKLE_ROOT) % BUCKETS];
    for (size_t i = 0; i < bucket->total && i < REMEMBERED; i++)
        assert_false(overlap(work, &bucket->works[i]));
    bucket->works[bucket->total++ % REMEMBERED] = *work;
    world.works++;
}

static void *start(void *context, const char *uuid, unsigned threads, uint32_t left_out,
                   const struct worker_listener *listener, int *pid, struct error *error)
{
    (void)context, (void)threads, (void)left_out, (void)error;
    struct virtual_gpu *gpu = &world.gpus[uuid[0] - '0'];
    assert_null(gpu->worker);
    assert_false(gpu->is_given_up);
    *pid = (int)++gpu->starts;
    gpu->worker = memory_new(sizeof *gpu->worker);
    *gpu->worker = (struct virtual_worker){.listener = *listener, .gpu = gpu};
    return gpu->worker;
}

static void send_message(void *context, const struct message *message)
{
    struct virtual_worker *worker = context;
    assert_true(worker->is_ready && !worker->is_killed);
    for (size_t i = 0; i < worker->count; i++)
        worker->queue[i].is_cancelled |= message->type != MESSAGE_WORK;
    if (message->type == MESSAGE_CANCEL)
        return;
    assert_false(worker->gpu->is_paused || worker->gpu->is_hot);
    assert_in_range(worker->count, 0, MESSAGE_MAX_QUEUE - 1);
    remember(&message->work);
    worker->queue[worker->count++] = (struct task){message->work, .reloads = world.reloads};
}

static void kill_worker(void *context)
{
    struct virtual_worker *worker = context;
    assert_false(worker->is_killed);
    worker->is_killed = true;
}

static void abandon(void *context)
{
    struct virtual_worker *worker = context;
    worker->gpu->worker = NULL;
    free(worker);
}

static bool reap(void *context, struct error *how)
{
    const struct virtual_worker *worker = context;
    if (worker->gpu->is_unkillable)
        return false;
    error_format(how, "it was told to die");
    abandon(context);
    return true;
}

const struct launcher virtual_launcher = {NULL, start, send_message, kill_worker, reap, abandon};

void worker_crash(struct virtual_gpu *gpu)
{
    if (gpu->worker && !gpu->worker->is_killed)
        gpu->worker->listener.lost(gpu->worker->listener.context, "", world.now);
}

static void tell(const struct virtual_worker *worker, const struct message *message)
{
    worker->listener.received(worker->listener.context, message, world.now);
}

static void tell_start(struct virtual_worker *worker)
{
    struct virtual_gpu *gpu = worker->gpu;
    worker->is_ready = true;
    gpu->is_given_up = gpu->is_too_old;
    if (gpu->is_too_old || gpu->fails_to_start)
        tell(worker, &(struct message){MESSAGE_FAILED, gpu->is_too_old, .text = "it cannot start"});
    else
        tell(worker,
             &(struct message){MESSAGE_READY, .speed = {"virtual", .hashrate = gpu->speed}});
}

static void tell_temperature(const struct virtual_worker *worker)
{
    struct virtual_gpu *gpu = worker->gpu;
    if (gpu->temperature > world.config.limits.max_temperature)
        gpu->is_hot = true;
    if (gpu->temperature <= world.config.limits.resume_temperature)
        gpu->is_hot = false;
    tell(worker, &(struct message){MESSAGE_SENSORS, .sensors.temperature = gpu->temperature});
}

/* Does up to `hashes` of the first task, and returns how many. */
static uint64_t advance(struct virtual_worker *worker, uint64_t hashes)
{
    struct task task = worker->queue[0];
    uint64_t left = work_hashes(&task.work) - task.done;
    struct message message = {.type = MESSAGE_REPORT};
    struct report *report = &message.report;
    report->work_id = task.work.id;
    report->hashes = task.is_cancelled ? 0 : hashes < left ? hashes : left;
    report->finished = task.is_cancelled || report->hashes == left;
    bool has_share = !world_pick(8);
    report->hit_count = 1;
    report->hits[0] = (struct hit){work_version(&task.work, 0), task.work.nonce_first + !has_share};
    worker->queue[0].done += report->hashes;
    if (report->finished)
        memmove(worker->queue, worker->queue + 1, --worker->count * sizeof task);

    uint64_t before = world.submitted + world.turned_away;
    world.hashes += (double)report->hashes;
    if (worker->gpu->is_slow) {
        struct message ahead = message;
        ahead.report.hashes = ahead.report.finished = 0;
        tell(worker, &ahead);
        report->earlier_hits = report->hit_count;
        report->hit_count = 0;
    }
    tell(worker, &message);
    if (!(task.is_cancelled && task.reloads != world.reloads)) /* its pool may be gone */
        assert_int_equal(world.submitted + world.turned_away - before, has_share);
    return report->hashes;
}

void worker_step(struct virtual_gpu *gpu, double seconds)
{
    struct virtual_worker *worker = gpu->worker;
    if (gpu->hangs)
        gpu->last_hung = world.now;
    if (!worker || worker->is_killed || gpu->hangs)
        return;
    if (!worker->is_ready) {
        tell_start(worker);
        return;
    }
    while (worker->count && worker->queue[0].is_cancelled)
        advance(worker, 0);
    if (!world.is_erratic) {
        for (uint64_t hashes = (uint64_t)(gpu->speed * seconds); hashes && worker->count;)
            hashes -= advance(worker, hashes);
    } else if (worker->count && (uint64_t)world.now % 4 == 0) {
        advance(worker, world_pick(4) ? 1 : UINT64_MAX);
    }
    tell_temperature(worker);
}
