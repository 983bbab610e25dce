/* Cuts jobs into work, keeps every device's queue full, and turns hits back into shares.
 *
 * A job queue is a pool's end of it, and a device queue a device's. Their owners hold the memory,
 * set the fields above "Private" before they add them, and leave the rest zeroed. */
#pragma once

#include "common/worker/message.h"
#include "config/config.h"
#include "daemon/mining/job.h"
#include "daemon/mining/ordered_search.h"

enum {
    /* Shares a second. Where a pool's target would give more, we mine to a harder one, since each
     * share costs the loop a check and a message, and the pool a reply. */
    SCHEDULER_SHARE_RATE_LIMIT = 2000
};

struct job_queue {
    void *owner;
    const char *name; /* the pool's */
    /* Is called with each share, from within scheduler_report. `connection` is the one that its job
     * came with. A job with a context has no shares, only blocks. */
    void (*found)(void *owner, uint64_t connection, const struct share *share, double now);
    /* If this is set, it cuts the job's work in place of the work allocator, and is told when each
     * work ends. Change it only while no device has work of this queue. */
    struct ordered_search *search;

    /* Private. Others may read these. */
    struct queued_job *queued;
    unsigned weight;
    double hashes;
    uint64_t cancelled_works;
    double progress; /* hashes done, over the weight: the job queue with the least goes next */
    struct job_queue *next;
};

struct device_queue {
    void *worker;
    void (*send)(void *worker, const struct message *message);
    char id[DEVICE_ID_SIZE]; /* for share.device */
    unsigned duty;           /* percent; may change at any time */

    /* Private. Others may read these. */
    bool is_open;
    struct assignment {
        struct queued_job *queued; /* NULL while the entry is free */
        struct work work;
        uint8_t extranonce[JOB_MAX_EXTRANONCE];
        uint64_t hashes_left;
        double given;
        bool is_cancelled, has_wrong_hit;
    } assignments[MESSAGE_MAX_QUEUE];
    double recent_hashes, recent_seconds; /* of whole works; both decay */
    double steady_hashes, steady_seconds; /* the same, over minutes */
    double last_finish, rest_until;
    double hits_due;    /* the hits to be expected since the last right one */
    double switched_at; /* when it was given a new job; 0 once hashes of that were reported */
    double switch_time; /* seconds between those two, the last time */
    struct device_queue *next;
};

/* The hits of one report, by how the check on the CPU judged them. */
struct hit_counts {
    unsigned right, wrong;
};

/* What a scheduler has seen since it was made. */
struct scheduler_counts {
    uint64_t tips; /* different blocks that jobs built on */
    uint64_t works, cancelled_works;
    uint64_t blocks; /* found, whatever became of them */
};

/* Returns a scheduler without queues. `seed` decides at which extranonce each job begins. */
struct scheduler *scheduler_new(uint64_t seed);

/* A block on its way from a device. Nothing outlives the call that it is given to. */
struct block_finding {
    const char *pool;
    bool has_pool; /* or else its job queue has been removed, and gets no share */
    const struct job *job;
    const struct share *share;
};

/* Has `found` called with each block, from within scheduler_report. If the block is a share too,
 * its job queue gets it afterwards. */
void scheduler_watch_blocks(struct scheduler *scheduler, void *owner,
                            void (*found)(void *owner, const struct block_finding *, double now));

/* Frees the scheduler, once all job queues and device queues are removed. */
void scheduler_free(struct scheduler *scheduler);

/* Adds a job queue, which has no job and no weight yet. */
void scheduler_add_job_queue(struct scheduler *scheduler, struct job_queue *job_queue);

/* Removes a job queue. It gets none of the shares that its unfinished work still finds. */
void scheduler_remove_job_queue(struct scheduler *scheduler, struct job_queue *job_queue);

/* Makes a copy of `job` the queue's job, or with NULL withdraws its job. Like the next, this takes
 * effect at scheduler_dispatch. */
void scheduler_set_job(struct job_queue *job_queue, const struct job *job, uint64_t connection);

/* Sets the queue's weight. Hashes are divided in proportion to weights, and 0 gets none. */
void scheduler_set_weight(struct scheduler *scheduler, struct job_queue *job_queue,
                          unsigned weight);

/* Adds the queue of a worker that has said READY, with the rate that it expects. The queue starts
 * closed. */
void scheduler_add_device(struct scheduler *scheduler, struct device_queue *queue, double hashrate);

/* Removes the queue of a worker that is gone. Its unfinished work is not given out again. */
void scheduler_remove_device(struct scheduler *scheduler, struct device_queue *queue);

/* Opens or closes a device's queue. Only an open one is given work, and closing cancels it. */
void scheduler_open_device(struct scheduler *scheduler, struct device_queue *queue, bool is_open,
                           double now);

/* Cancels work that is out of date, and gives out more. Call it after any change, and ten times a
 * second. */
void scheduler_dispatch(struct scheduler *scheduler, double now);

/* Checks each hit, passes the shares on, and counts the hits in `out`. It fails if the report
 * cannot be true. */
bool scheduler_report(struct scheduler *scheduler, struct device_queue *queue,
                      const struct report *report, double now, struct hit_counts *out,
                      struct error *error);

/* Returns whether the worker owes a report. */
bool scheduler_device_is_busy(const struct device_queue *queue);

/* Returns the rate to expect of all open device queues together. */
double scheduler_capacity(const struct scheduler *scheduler);

/* Returns the same from their last minutes of work, so that forecasts do not follow each second's
 * rate. Time in which a device had no work does not count. */
double scheduler_steady_rate(const struct scheduler *scheduler);

/* Returns the highest difficulty that a hit has reached, be it a share or not; 0 before the first.
 */
double scheduler_best_hash(const struct scheduler *scheduler);

/* Returns the least difficulty that SCHEDULER_SHARE_RATE_LIMIT allows now. */
double scheduler_least_difficulty(const struct scheduler *scheduler);

/* Returns the queue's job, or NULL. */
const struct job *scheduler_job(const struct job_queue *job_queue);

struct scheduler_counts scheduler_counts(const struct scheduler *scheduler);
