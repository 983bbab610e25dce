#include "cuda/engine.h"

#include "common/clock.h"
#include "common/memory.h"
#include "cuda/waiter.h"

#include <math.h>
#include <poll.h>
#include <sys/param.h>

enum {
    /* One runs, the next fills its tail, and a third covers for a host that is late to add more. */
    LIVE_LAUNCHES = 3,
    LAUNCHES = 2 * LIVE_LAUNCHES, /* new ones need not wait for those that are being stopped */
    /* Running launches are looked at this often. A hit waits half of it, on average. */
    HIT_POLL_MILLISECONDS = 4,
    /* Machine code is given up when no launch has ended in so many polls. They take 2.4 s, and the
     * daemon kills a silent worker after 5. Unlike seconds, they do not pass in a suspend. */
    HANG_POLLS = 600,
};

/* Launches of 50 ms keep the host nearly idle, and are far within the seconds that a display's
 * watchdog allows. The first launch on a new job is a short one, so that the daemon hears at once
 * that the job is being hashed. */
static const double launch_seconds = 0.05, first_launch_seconds = 0.0001;

/* A task stands for one WORK or REPLACE, until that is reported as finished. It may have more
 * versions than a launch takes, so it is done in slices: a range of nonces with every version. */
struct task {
    struct work rest;  /* the nonces that no slice has taken yet; `nonce_count` may reach 0 */
    struct work slice; /* its versions that are not launched yet; `version_count` may reach 0 */
    uint32_t width;    /* the versions of a launch, for which the slice's nonces were counted */
    unsigned running;  /* launches */
    bool is_cancelled, is_reported;
};

struct pending_launch {
    struct launch launch;
    struct task *task;
    double started;
};

struct engine {
    struct card *card;
    struct tuning *tuning;
    struct waiter waiter;
    int descriptor;
    bool is_new_job;
    const struct kernel_variant *variant; /* as the daemon was last told */

    /* These are rings, each with the counts of those begun and ended. There is room for the
     * daemon's whole queue, behind as many cancelled tasks. */
    struct task tasks[2 * MESSAGE_MAX_QUEUE];
    size_t tasks_begun, tasks_ended;
    struct pending_launch launches[LAUNCHES];
    size_t launches_begun, launches_ended;
    double last_end;      /* of a launch */
    unsigned quiet_polls; /* those that have timed out since then */
};

static struct task *task_at(struct engine *engine, size_t number)
{
    return &engine->tasks[number % COUNT_OF(engine->tasks)];
}

static bool has_more(const struct task *task)
{
    return task->rest.nonce_count || task->slice.version_count;
}

static struct card_kernel *kernel_for(struct engine *engine, const struct work *work)
{
    struct card_kernel *many = tuning_kernel(engine->tuning, TUNING_MANY_VERSIONS);
    return work->version_count >= many->variant->min_versions
               ? many
               : tuning_kernel(engine->tuning, TUNING_ONE_VERSION);
}

/* A launch has failed or hung. If the oldest one runs machine code, that may be the cause. */
static void blame_oldest(struct engine *engine, const char *reason)
{
    const struct launch *oldest = &engine->launches[engine->launches_ended % LAUNCHES].launch;
    if (engine->launches_ended < engine->launches_begun && oldest->kernel.variant)
        tuning_fall_back(engine->tuning, oldest->kernel.variant, reason);
}

/* Here and below, a failure to send is left for the next read to notice. */
static void report_hashes(struct engine *engine, struct task *task, uint64_t hashes, uint32_t hits)
{
    task->is_reported = !task->running && !has_more(task);
    message_send(engine->descriptor, &(struct message){.type = MESSAGE_REPORT,
                                                       .report = {.work_id = task->rest.id,
                                                                  .hashes = hashes,
                                                                  .finished = task->is_reported,
                                                                  .earlier_hits = hits}});
    while (engine->tasks_ended < engine->tasks_begun &&
           task_at(engine, engine->tasks_ended)->is_reported)
        engine->tasks_ended++;
}

/* The daemon checks every hit, and blames a wrong one on the card. That of machine code is checked
 * here first, since the fault may as well be the code's, and PTX will tell. */
static bool is_fit_to_report(struct engine *engine, const struct launch *launch, struct hit hit)
{
    const struct kernel_variant *variant = launch->kernel.variant;
    if (variant->kind != KERNEL_MACHINE_CODE || launch_hit_is_right(launch, hit))
        return true;
    tuning_fall_back(engine->tuning, variant, "a hit failed the check on the CPU");
    return false;
}

static void report_hits(struct engine *engine, struct launch *launch)
{
    struct message message = {.type = MESSAGE_REPORT, .report.work_id = launch->work.id};
    struct report *report = &message.report;
    do {
        report->hit_count = 0;
        struct hit hit;
        while (report->hit_count < MESSAGE_MAX_HITS && launch_take_hit(launch, &hit))
            if (is_fit_to_report(engine, launch, hit))
                report->hits[report->hit_count++] = hit;
        if (report->hit_count)
            message_send(engine->descriptor, &message);
    } while (report->hit_count == MESSAGE_MAX_HITS);
}

static bool cancel(struct engine *engine, struct error *error)
{
    if (!card_stop_launches(engine->card, error))
        return false;
    for (size_t i = engine->tasks_ended; i < engine->tasks_begun; i++) {
        struct task *task = task_at(engine, i);
        task->is_cancelled = true;
        task->rest.nonce_count = task->slice.version_count = 0;
        if (!task->running && !task->is_reported)
            report_hashes(engine, task, 0, 0);
    }
    return true;
}

static bool handle(struct engine *engine, const struct message *request, struct error *error)
{
    if (!message_is_request(request, error))
        return false;
    if (request->type != MESSAGE_WORK && !cancel(engine, error))
        return false;
    if (request->type == MESSAGE_CANCEL)
        return true;
    /* Reported tasks behind one that still runs give up their places. */
    while (engine->tasks_begun > engine->tasks_ended &&
           task_at(engine, engine->tasks_begun - 1)->is_reported)
        engine->tasks_begun--;
    if (engine->tasks_begun - engine->tasks_ended == COUNT_OF(engine->tasks))
        return error_set(error, "was sent more work than it can queue");
    engine->is_new_job |=
        request->type == MESSAGE_REPLACE || engine->tasks_begun == engine->tasks_ended;
    *task_at(engine, engine->tasks_begun++) = (struct task){.rest = request->work};
    return true;
}

/* Takes the work of one launch from a task. */
static struct work cut_part(struct engine *engine, struct task *task,
                            const struct card_kernel *kernel)
{
    uint32_t most = kernel->variant->max_versions;
    if (!task->slice.version_count) {
        struct work first = task->slice = task->rest;
        first.version_count = task->width = MIN(first.version_count, most);
        task->slice.nonce_count =
            launch_size(engine->card, kernel, &first,
                        engine->is_new_job ? first_launch_seconds : launch_seconds);
        engine->is_new_job = false;
        task->rest.nonce_first += (uint32_t)task->slice.nonce_count;
        task->rest.nonce_count -= task->slice.nonce_count;
    }
    struct work part = task->slice;
    part.version_count = MIN(MIN(part.version_count, task->width), most);
    task->slice.version_first += part.version_count;
    task->slice.version_count -= part.version_count;
    return part;
}

static bool launch_part(struct engine *engine, struct task *task, struct error *error)
{
    struct pending_launch *pending = &engine->launches[engine->launches_begun++ % LAUNCHES];
    const struct card_kernel *kernel = kernel_for(engine, &task->rest);
    if (kernel->variant != engine->variant)
        tuning_send(engine->tuning, MESSAGE_VARIANT, kernel);
    engine->variant = kernel->variant;
    struct work part = cut_part(engine, task, kernel);
    pending->task = task;
    pending->started = clock_now();
    task->running++;
    return launch_start(&pending->launch, kernel, &part, error) &&
           waiter_add(&engine->waiter, &pending->launch, error);
}

static bool keep_busy(struct engine *engine, struct error *error)
{
    unsigned live = 0;
    for (size_t i = engine->tasks_ended; i < engine->tasks_begun; i++) {
        struct task *task = task_at(engine, i);
        live += task->is_cancelled ? 0 : task->running;
        for (; has_more(task) && live < LIVE_LAUNCHES &&
               engine->launches_begun - engine->launches_ended < LAUNCHES;
             live++)
            if (!launch_part(engine, task, error))
                return false;
    }
    return true;
}

/* A card that is throttled or shared is slower than when it was tuned. Launches follow that. */
static void track_speed(struct engine *engine, const struct pending_launch *pending)
{
    struct card_kernel *kernel = kernel_for(engine, &pending->task->rest);
    double now = clock_now(), seconds = now - fmax(pending->started, engine->last_end);
    double expected = (double)work_hashes(&pending->launch.work) / kernel->hashrate;
    engine->last_end = now;
    /* This averages over about ten launches, half a second, of those long enough to time. */
    if (!pending->task->is_cancelled && expected > launch_seconds / 2)
        kernel->hashrate /= 0.9 + 0.1 * seconds / expected;
}

/* Reports on the oldest launch, which has ended. */
static bool collect(struct engine *engine, struct error *error)
{
    struct pending_launch *pending = &engine->launches[engine->launches_ended % LAUNCHES];
    struct launch *launch = &pending->launch;
    bool has_succeeded = waiter_take(&engine->waiter, 0, error);
    report_hits(engine, launch);
    uint64_t hashes;
    if (!has_succeeded || !launch_finish(launch, &hashes, error))
        return false;
    track_speed(engine, pending);
    engine->quiet_polls = 0;
    engine->launches_ended++;
    pending->task->running--;
    report_hashes(engine, pending->task, hashes, launch->hits_taken);
    return true;
}

static bool serve(struct engine *engine, struct error *error)
{
    struct pollfd sources[] = {{engine->descriptor, POLLIN, 0},
                               {engine->waiter.descriptor, POLLIN, 0}};
    while (keep_busy(engine, error)) {
        bool is_idle = engine->launches_begun == engine->launches_ended;
        int ready = poll(sources, COUNT_OF(sources), is_idle ? -1 : HIT_POLL_MILLISECONDS);
        if (ready < 0)
            continue;
        if (!ready && ++engine->quiet_polls == HANG_POLLS)
            blame_oldest(engine, "a launch did not end");
        for (size_t i = engine->launches_ended; i < engine->launches_begun; i++)
            report_hits(engine, &engine->launches[i % LAUNCHES].launch);
        struct message request;
        enum message_result result = sources[0].revents
                                         ? message_receive(engine->descriptor, &request, 0, error)
                                         : MESSAGE_NONE;
        if (result == MESSAGE_CLOSED)
            return true;
        if ((result == MESSAGE_RECEIVED && !handle(engine, &request, error)) ||
            (sources[1].revents && !collect(engine, error)))
            return false;
    }
    return false;
}

bool engine_run(struct card *card, struct tuning *tuning, int descriptor, struct error *error)
{
    const struct card_kernel *kernel = tuning_kernel(tuning, TUNING_MANY_VERSIONS);
    struct engine engine = {
        .card = card, .tuning = tuning, .descriptor = descriptor, .variant = kernel->variant};
    /* After a breakdown, too, the first variants have passed, so this says READY. The daemon then
     * starts another worker without the variant at fault. It would exit if its only device had
     * never been ready. */
    tuning_send(tuning, MESSAGE_READY, kernel);
    if (*tuning->breakdown.message)
        return error_set(error, "%s", tuning->breakdown.message);
    for (size_t i = 0; i < LAUNCHES; i++)
        if (!launch_open(&engine.launches[i].launch, card, error))
            return false;
    if (!waiter_start(&engine.waiter, card, error))
        return false;
    if (serve(&engine, error))
        return true;
    blame_oldest(&engine, error->message);
    return false;
}
