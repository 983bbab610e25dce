/* One pool or node over time: connects, reconnects, and judges whether it can be mined on. */
#pragma once

#include "daemon/blocks/block_store.h"
#include "daemon/mining/scheduler.h"
#include "daemon/sources/credit.h"
#include "daemon/sources/pool_snapshot.h"
#include "daemon/sources/source.h"

struct pool;

/* What all pools have in common. It outlives them. */
struct pool_setup {
    struct scheduler *scheduler;
    struct network *network;
    const struct source_type *(*source_type_for)(const struct url *url);
    double (*clock)(void);
    struct block_store *blocks;
    bool trace;
    double job_timeout, failback_delay;

    /* Is called when a pool has gained or lost its job. It must not call a source. */
    void (*changed)(void *chooser, double now);
    void *chooser;

    void *context;
    /* Is called once for each share, with what became of it. */
    void (*settled)(void *context, const struct pool *pool, const struct share *share,
                    enum verdict verdict, const char *reason);
};

/* Others may read it. Only the functions below change it, except for `config`'s name and weight. */
struct pool {
    struct pool_config config;
    const struct pool_setup *setup;
    const struct source_type *type;
    struct job_queue job_queue;
    void *reconnect_state;

    /* The present attempt. */
    void *source;
    bool has_ended;        /* the source is closed at the next tick */
    bool has_source_ended; /* it was the source that ended the attempt */
    bool is_resting;       /* it has no job on purpose */
    bool is_logged_in, has_had_job, has_had_share;
    double opened, first_job, last_job;
    double last_progress; /* the last job or accepted share; `job_timeout` counts from it */
    uint64_t pending;

    uint64_t last_serial; /* of a share */
    struct credit credit;
    bool is_down;
    bool is_on_probation; /* it was down, and has not given jobs for `failback_delay` since */
    struct error reason, last_reject;
    unsigned failed_attempts, short_lives; /* in a row */
    double retry_at;

    struct chain_identity identity; /* these two are by a node's latest template */
    bool is_checked;
    struct payout payout;
    bool has_told_payout; /* that it is good */
    struct share_totals totals;
    double latency;
    uint64_t jobs, connections, failures;
};

/* Returns a pool that is not connected yet. It copies `config`. */
struct pool *pool_new(const struct pool_config *config, const struct pool_setup *setup);

/* Connects if the pool `is_wanted`, and disconnects if not. `hashrate` is what it gets when it is
 * mined. Call it about ten times a second. */
void pool_tick(struct pool *pool, bool is_wanted, double hashrate, double now);

/* Returns whether the pool has a job to mine, or rests between two. */
bool pool_is_up(const struct pool *pool);

/* Returns whether the pool has no job yet, but may be expected to have one in a moment. */
bool pool_is_arriving(const struct pool *pool, double now);

/* Ends the pool's probation, and its wait to connect again. */
void pool_trust(struct pool *pool, double now);

/* Leaves out of `job_timeout` the `seconds` that have just passed, in which the daemon stood still
 * and so could neither ask for a job nor send a share. */
void pool_excuse(struct pool *pool, double seconds, double now);

/* Ends the connection, with no blame on the pool, and has the next tick make a new one. */
void pool_reconnect(struct pool *pool, double now);

/* Fills in all of `out`, for status. */
void pool_describe(const struct pool *pool, struct pool_snapshot *out, double now);

/* Closes the connection, settles the shares that await a reply, and frees the pool. */
void pool_free(struct pool *pool);
