#include "daemon/mining/scheduler.h"

#include "common/memory.h"
#include "daemon/mining/work_allocator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A device has so many works: one that runs, and 0.4 s more in case the loop is late. */
    QUEUE_DEPTH = 3,
    /* A device reports at least so many hits a second, shares or not, so that one which finds none
     * is exposed within ten seconds. */
    LEAST_HITS_A_SECOND = 4,
    /* Enough for every pool to be on a chain of its own, and a block behind. */
    RECENT_TIPS = 2 * CONFIG_MAX_POOLS,
};

/* A work takes about this long. That makes five messages a second for each device, and is the grain
 * of a split between pools and of a duty. */
static const double work_seconds = 0.2;

/* Each work leaves this much weight to those before it, so a device's speed is learnt from about
 * its last second. */
static const double speed_decay = 0.8;
/* Seconds of work that a device's steady rate is a mean of. */
static const double steady_span = 300;

/* A work counts as no longer than this towards a rest, so that a stall is not multiplied. */
static const double longest_rested_work = 1;

/* A block that misses the pool's target is passed on at once, and others like it on the same job
 * after these seconds, doubling. They only compete with the first, and on regtest every hit is one:
 * a pool that refuses them would ban us. */
static const double first_block_wait = 0.25;

/* A job as one connection gave it. It lives until the last work on it has ended. */
struct queued_job {
    unsigned references;
    struct job_queue *job_queue; /* NULL once that is removed */
    uint64_t connection;
    struct job *job; /* a reference to its context is held */
    struct job_key key;
    struct target network;            /* zero if the job's nbits are invalid */
    double next_block_at, block_wait; /* for blocks that miss the pool's target */
    char pool[CONFIG_NAME_SIZE];
};

struct scheduler {
    struct work_allocator *allocator;
    struct job_queue *job_queues;
    struct device_queue *device_queues;
    struct scheduler_counts counts;
    double best_hash;
    uint8_t tips[RECENT_TIPS][HASH_SIZE]; /* a ring */
    void *block_owner;
    void (*found_block)(void *owner, const struct block_finding *finding, double now);
};

#define EACH_ASSIGNMENT(each, queue)                                                               \
    for (__typeof__ (&(queue)->assignments[0])(each) = (queue)->assignments;                       \
         (each) < (queue)->assignments + MESSAGE_MAX_QUEUE; (each)++)

struct scheduler *scheduler_new(uint64_t seed)
{
    struct scheduler *scheduler = memory_new(sizeof *scheduler);
    scheduler->allocator = work_allocator_new(seed);
    return scheduler;
}

void scheduler_watch_blocks(struct scheduler *scheduler, void *owner,
                            void (*found)(void *owner, const struct block_finding *, double now))
{
    scheduler->block_owner = owner;
    scheduler->found_block = found;
}

void scheduler_free(struct scheduler *scheduler)
{
    free(scheduler->allocator);
    free(scheduler);
}

static void release(struct queued_job *queued)
{
    if (queued && --queued->references == 0) {
        job_context_release(queued->job->context);
        free(queued->job);
        free(queued);
    }
}

void scheduler_add_job_queue(struct scheduler *scheduler, struct job_queue *job_queue)
{
    job_queue->next = scheduler->job_queues;
    scheduler->job_queues = job_queue;
}

void scheduler_remove_job_queue(struct scheduler *scheduler, struct job_queue *job_queue)
{
    scheduler_set_job(job_queue, NULL, 0);
    for (struct device_queue *queue = scheduler->device_queues; queue; queue = queue->next)
        EACH_ASSIGNMENT (each, queue)
            if (each->queued && each->queued->job_queue == job_queue)
                each->queued->job_queue = NULL;
    struct job_queue **link = &scheduler->job_queues;
    while (*link != job_queue)
        link = &(*link)->next;
    *link = job_queue->next;
}

void scheduler_set_job(struct job_queue *job_queue, const struct job *job, uint64_t connection)
{
    const struct queued_job *old = job_queue->queued;
    if (job && old && old->connection == connection && old->job->token == job->token &&
        old->job->version_mask == job->version_mask &&
        memcmp(&old->job->target, &job->target, sizeof job->target) == 0)
        return;
    release(job_queue->queued);
    job_queue->queued = NULL;
    if (job) {
        struct queued_job queued = {1,
                                    job_queue,
                                    connection,
                                    job_copy(job),
                                    job_key_of(job),
                                    .block_wait = first_block_wait};
        struct error unused;
        if (job->context) {
            job->context->references++;
            queued.network = job->target; /* which on eCash is harder than its nbits */
        } else if (!target_from_bits(&queued.network, job->bits, &unused)) {
            queued.network = (struct target){0};
        }
        snprintf(queued.pool, sizeof queued.pool, "%s", job_queue->name ? job_queue->name : "");
        job_queue->queued = memory_copy(&queued, sizeof queued);
    }
}

void scheduler_set_weight(struct scheduler *scheduler, struct job_queue *job_queue, unsigned weight)
{
    if (weight == job_queue->weight)
        return;
    job_queue->weight = 0;
    /* It joins level with the others, and does not make up for the time that it was away. */
    double least = INFINITY;
    for (const struct job_queue *other = scheduler->job_queues; other; other = other->next)
        if (other->weight)
            least = fmin(least, other->progress);
    job_queue->progress = isfinite(least) ? least : 0;
    job_queue->weight = weight;
}

const struct job *scheduler_job(const struct job_queue *job_queue)
{
    return job_queue->queued ? job_queue->queued->job : NULL;
}

static double device_speed(const struct device_queue *queue)
{
    return queue->recent_hashes / queue->recent_seconds;
}

double scheduler_capacity(const struct scheduler *scheduler)
{
    double total = 0;
    for (const struct device_queue *queue = scheduler->device_queues; queue; queue = queue->next)
        if (queue->is_open)
            total += device_speed(queue) * queue->duty / 100;
    return total;
}

double scheduler_steady_rate(const struct scheduler *scheduler)
{
    double total = 0;
    for (const struct device_queue *queue = scheduler->device_queues; queue; queue = queue->next)
        if (queue->is_open)
            total += queue->steady_hashes / queue->steady_seconds * queue->duty / 100;
    return total;
}

double scheduler_best_hash(const struct scheduler *scheduler)
{
    return scheduler->best_hash;
}

double scheduler_least_difficulty(const struct scheduler *scheduler)
{
    return scheduler_capacity(scheduler) / SCHEDULER_SHARE_RATE_LIMIT /
           TARGET_HASHES_PER_DIFFICULTY;
}

void scheduler_add_device(struct scheduler *scheduler, struct device_queue *queue, double hashrate)
{
    queue->recent_hashes = queue->steady_hashes = hashrate * work_seconds;
    queue->recent_seconds = queue->steady_seconds = work_seconds;
    queue->is_open = false;
    queue->hits_due = queue->switched_at = 0;
    queue->next = scheduler->device_queues;
    scheduler->device_queues = queue;
}

static void end_assignment(struct assignment *assignment)
{
    const struct job_queue *job_queue = assignment->queued->job_queue;
    if (job_queue && job_queue->search)
        ordered_search_end_work(job_queue->search, &assignment->work,
                                !assignment->hashes_left && !assignment->has_wrong_hit);
    release(assignment->queued);
    assignment->queued = NULL;
}

void scheduler_remove_device(struct scheduler *scheduler, struct device_queue *queue)
{
    EACH_ASSIGNMENT (each, queue)
        if (each->queued)
            end_assignment(each);
    struct device_queue **link = &scheduler->device_queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
}

bool scheduler_device_is_busy(const struct device_queue *queue)
{
    EACH_ASSIGNMENT (each, queue)
        if (each->queued)
            return true;
    return false;
}

/* Returns the threshold at which `hashrate` gives about so many hits a second. */
static double threshold_for(double hits, double hashrate)
{
    return fmax(floor(hits * 0x1p32 / hashrate) - 1, 0);
}

static uint32_t choose_threshold(const struct scheduler *scheduler,
                                 const struct device_queue *queue, const struct queued_job *queued,
                                 double now)
{
    double blocks = now >= queued->next_block_at ? target_top_word(queued->network.bytes) : 0;
    double shares = fmin(fmax(target_top_word(queued->job->target.bytes), blocks),
                         threshold_for(SCHEDULER_SHARE_RATE_LIMIT, scheduler_capacity(scheduler)));
    return (uint32_t)fmin(fmax(shares, threshold_for(LEAST_HITS_A_SECOND, device_speed(queue))),
                          UINT32_MAX);
}

/* Returns what the job queue's progress will be once the work that is given out is done. */
static double progress_to_come(const struct scheduler *scheduler, const struct job_queue *job_queue)
{
    double progress = job_queue->progress;
    for (const struct device_queue *queue = scheduler->device_queues; queue; queue = queue->next)
        EACH_ASSIGNMENT (each, queue)
            if (each->queued && each->queued->job_queue == job_queue && !each->is_cancelled)
                progress += (double)each->hashes_left / job_queue->weight;
    return progress;
}

static bool cut_work(struct scheduler *scheduler, const struct job_queue *job_queue,
                     struct assignment *out, double hashes, double now)
{
    if (job_queue->search)
        return ordered_search_cut(job_queue->search, hashes, &out->work);
    return work_allocator_claim(scheduler->allocator, job_queue->queued->job,
                                &job_queue->queued->key, hashes, now, &out->work, out->extranonce);
}

/* Takes work from the job queue that is furthest behind, among those that have any left. */
static struct job_queue *take_work(struct scheduler *scheduler, struct assignment *out,
                                   double hashes, double now)
{
    for (uint64_t used_up = 0;;) {
        struct job_queue *next = NULL;
        uint64_t bit = 1, next_bit = 0;
        double least = INFINITY;
        for (struct job_queue *job_queue = scheduler->job_queues; job_queue;
             job_queue = job_queue->next, bit <<= 1) {
            if (!job_queue->weight || !job_queue->queued || used_up & bit)
                continue;
            double progress = progress_to_come(scheduler, job_queue);
            if (progress < least) {
                least = progress;
                next = job_queue;
                next_bit = bit;
            }
        }
        if (!next || cut_work(scheduler, next, out, hashes, now))
            return next;
        used_up |= next_bit;
    }
}

static bool assign(struct scheduler *scheduler, struct device_queue *queue,
                   struct assignment *assignment, enum message_type type, double now)
{
    double hashes = device_speed(queue) * work_seconds * queue->duty / 100;
    *assignment = (struct assignment){.given = now};
    struct job_queue *job_queue = take_work(scheduler, assignment, hashes, now);
    if (!job_queue)
        return false;
    assignment->queued = job_queue->queued;
    assignment->queued->references++;
    assignment->work.id = ++scheduler->counts.works;
    /* An ordered search has set a threshold already, since it must hear of every hit. */
    assignment->work.threshold = (uint32_t)fmax(
        assignment->work.threshold, choose_threshold(scheduler, queue, job_queue->queued, now));
    assignment->hashes_left = work_hashes(&assignment->work);
    queue->send(queue->worker, &(struct message){.type = type, .work = assignment->work});
    return true;
}

static bool is_current(const struct queued_job *queued)
{
    return queued->job_queue && queued->job_queue->queued == queued && queued->job_queue->weight;
}

static void fill(struct scheduler *scheduler, struct device_queue *queue, double now)
{
    bool must_cancel = false;
    unsigned live = 0;
    EACH_ASSIGNMENT (each, queue) {
        if (each->queued && !each->is_cancelled) {
            must_cancel |= !queue->is_open || !is_current(each->queued);
            live++;
        }
    }
    if (must_cancel) {
        EACH_ASSIGNMENT (each, queue) {
            if (each->queued && each->queued->job_queue && !each->is_cancelled)
                each->queued->job_queue->cancelled_works++;
            each->is_cancelled = true;
        }
        scheduler->counts.cancelled_works += live;
        live = 0;
    }

    unsigned depth = !queue->is_open     ? 0
                     : queue->duty < 100 ? now >= queue->rest_until
                                         : QUEUE_DEPTH;
    EACH_ASSIGNMENT (each, queue) {
        if (each->queued || live >= depth)
            continue;
        if (!assign(scheduler, queue, each, must_cancel ? MESSAGE_REPLACE : MESSAGE_WORK, now))
            break;
        if (must_cancel)
            queue->switched_at = now;
        must_cancel = false;
        live++;
    }
    if (must_cancel)
        queue->send(queue->worker, &(struct message){.type = MESSAGE_CANCEL});
}

static void count_tip(struct scheduler *scheduler, const uint8_t tip[HASH_SIZE])
{
    for (size_t i = 0; i < RECENT_TIPS && i < scheduler->counts.tips; i++)
        if (memcmp(scheduler->tips[i], tip, HASH_SIZE) == 0)
            return;
    memcpy(scheduler->tips[scheduler->counts.tips++ % RECENT_TIPS], tip, HASH_SIZE);
}

void scheduler_dispatch(struct scheduler *scheduler, double now)
{
    for (const struct job_queue *each = scheduler->job_queues; each; each = each->next)
        if (each->queued)
            count_tip(scheduler, each->queued->job->previous_hash);
    for (struct device_queue *queue = scheduler->device_queues; queue; queue = queue->next)
        fill(scheduler, queue, now);
}

void scheduler_open_device(struct scheduler *scheduler, struct device_queue *queue, bool is_open,
                           double now)
{
    queue->is_open = is_open;
    fill(scheduler, queue, now);
}

static bool check_hit(struct scheduler *scheduler, const struct device_queue *queue,
                      const struct assignment *assignment, struct hit hit, double now)
{
    struct queued_job *queued = assignment->queued;
    const struct job *job = queued->job;
    struct share share = {.token = job->token};
    if (!work_verify(&assignment->work, hit, share.header, share.hash))
        return false;
    scheduler->best_hash = fmax(scheduler->best_hash, target_difficulty(share.hash));
    share.is_block = target_is_met(&queued->network, share.hash);
    share.is_block_only = !target_is_met(&job->target, share.hash);
    if (share.is_block_only && (!share.is_block || now < queued->next_block_at))
        return true;
    if (share.is_block_only) {
        queued->next_block_at = now + queued->block_wait;
        queued->block_wait *= 2;
    }
    share.difficulty =
        target_difficulty((share.is_block_only ? queued->network : job->target).bytes);
    memcpy(share.device, queue->id, sizeof share.device);
    share.extranonce_size = job->extranonce_size;
    memcpy(share.extranonce, assignment->extranonce, job->extranonce_size);
    scheduler->counts.blocks += share.is_block;
    if (share.is_block && scheduler->found_block)
        scheduler->found_block(
            scheduler->block_owner,
            &(struct block_finding){queued->pool, queued->job_queue, job, &share}, now);
    if (queued->job_queue && !job->context)
        queued->job_queue->found(queued->job_queue->owner, queued->connection, &share, now);
    return true;
}

/* Learns the device's speed, and sets the rest that its duty asks for. */
static void time_assignment(struct device_queue *queue, const struct assignment *assignment,
                            double now)
{
    double began = fmax(assignment->given, queue->last_finish), seconds = now - began;
    queue->last_finish = now;
    /* Work that was cut short tells the speed only if it had run for a while. */
    uint64_t done = work_hashes(&assignment->work) - assignment->hashes_left;
    if (done && (!assignment->is_cancelled || seconds > work_seconds / 2)) {
        queue->recent_hashes = speed_decay * queue->recent_hashes + (double)done;
        queue->recent_seconds = speed_decay * queue->recent_seconds + fmax(seconds, 1e-6);
        double kept = exp(-seconds / steady_span);
        queue->steady_hashes = kept * queue->steady_hashes + (double)done;
        queue->steady_seconds = kept * queue->steady_seconds + fmax(seconds, 1e-6);
    }
    /* A rest ends at a tick, and so late. The next one is shorter by as much. */
    double due = fmax(fmin(queue->rest_until, now), began - work_seconds);
    queue->rest_until = due + fmin(seconds, longest_rested_work) * 100 / queue->duty;
}

bool scheduler_report(struct scheduler *scheduler, struct device_queue *queue,
                      const struct report *report, double now, struct hit_counts *out,
                      struct error *error)
{
    struct assignment *assignment = NULL;
    EACH_ASSIGNMENT (each, queue)
        if (each->queued && each->work.id == report->work_id)
            assignment = each;
    if (!assignment || report->hashes > assignment->hashes_left)
        return error_set(error, "the worker reported hashes that it was not asked for");

    assignment->hashes_left -= report->hashes;
    if (queue->switched_at > 0 && report->hashes && !assignment->is_cancelled) {
        queue->switch_time = now - queue->switched_at;
        queue->switched_at = 0;
    }
    struct job_queue *job_queue = assignment->queued->job_queue;
    if (job_queue)
        job_queue->hashes += (double)report->hashes;
    if (job_queue && job_queue->weight)
        job_queue->progress += (double)report->hashes / job_queue->weight;
    queue->hits_due += (double)report->hashes * (assignment->work.threshold + 1.0) / 0x1p32;
    *out = (struct hit_counts){0};
    for (size_t i = 0; i < report->hit_count; i++)
        ++*(check_hit(scheduler, queue, assignment, report->hits[i], now) ? &out->right
                                                                          : &out->wrong);
    assignment->has_wrong_hit |= out->wrong > 0;
    if (out->right || report->earlier_hits)
        queue->hits_due = 0;

    if (report->finished) {
        time_assignment(queue, assignment, now);
        end_assignment(assignment);
        fill(scheduler, queue, now);
    }
    return true;
}

struct scheduler_counts scheduler_counts(const struct scheduler *scheduler)
{
    return scheduler->counts;
}
