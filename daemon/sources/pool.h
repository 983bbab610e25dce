/* One pool or node over time: connects, reconnects, and judges whether it can be mined on. */
#pragma once

#include "daemon/blocks/block_store.h"
#include "daemon/mining/scheduler.h"
#include "daemon/sources/credit.h"
#include "daemon/sources/pool_snapshot.h"
#include "daemon/sources/source.h"
#include "daemon/sources/tips.h"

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
    void (*settled)(void *context, const char *pool, const struct share *share,
                    enum verdict verdict, const char *reason);
};

/* Where the present attempt to work with the pool stands. An attempt runs from the opening of a
 * source to its closing. */
enum pool_state {
    POOL_CLOSED,     /* there is no attempt: the pool is not needed, or its retry is not due yet */
    POOL_CONNECTING, /* the source is connecting and logging in */
    POOL_WAITING,    /* it is logged in, and has no job */
    POOL_READY,      /* it has a job, which is mined if the strategy has given the pool a weight */
    POOL_RESTING,    /* it has no job on purpose, as between paced blocks, and counts as up */
    POOL_LEAVING,    /* we have ended the attempt; until the next tick, a block can still be sent */
    POOL_ENDED,      /* the source has ended the attempt, and is closed at the next tick */
};

/* Others may read it. Only the functions below change it, except for `tips`. */
struct pool {
    struct pool_config config;
    const struct pool_setup *setup;
    const struct source_type *type;
    struct job_queue job_queue;
    void *reconnect_state;

    /* The present attempt. */
    enum pool_state state;
    void *source;
    double opened, last_job;
    double first_job;           /* or first rest; INFINITY before that */
    double last_progress;       /* the last job or accepted share; `job_timeout` counts from it */
    uint64_t accepted, pending; /* shares */

    /* The pool is down from a failure until a later attempt gives a job. */
    struct failure failure;
    bool is_on_probation; /* it was down, and has not given jobs for `failback_delay` since */
    unsigned quick_retries, slow_retries, short_lives; /* in a row */
    double retry_at;

    struct credit credit;
    struct error last_reject;

    /* What the latest job said, or the one that the source rests on. */
    double difficulty, network_difficulty;
    uint32_t version_mask;
    struct payout payout;
    bool has_told_payout; /* that it is good */
    struct tips tips;     /* the strategy compares these */
    struct node_facts facts;

    struct share_totals totals;
    double latency;
    double last_job_time; /* Unix; 0 for never */
    uint64_t jobs, connections, failures;
};

/* Returns a pool that is not connected yet. It copies `config`. */
struct pool *pool_new(const struct pool_config *config, const struct pool_setup *setup);

/* Takes settings that differ in nothing that concerns the connection, as at a reload. A failure
 * that only a change can end is put to the test again at once. */
void pool_configure(struct pool *pool, const struct pool_config *config, double now);

/* Connects if the pool `is_wanted`, and disconnects if not. `hashrate` is what it gets when it is
 * mined. Call it about ten times a second. */
void pool_tick(struct pool *pool, bool is_wanted, double hashrate, double now);

/* Returns whether the pool has a job to mine, or rests between two. */
bool pool_is_up(const struct pool *pool);

/* Returns whether the pool's last attempt failed, and no later one has given a job yet. */
bool pool_is_down(const struct pool *pool);

/* Returns whether the pool has no job yet, but may be expected to have one in a moment. */
bool pool_is_arriving(const struct pool *pool, double now);

/* Ends the pool's probation, and its wait to connect again. */
void pool_trust(struct pool *pool, double now);

/* Leaves out of `job_timeout` the `seconds` that have just passed, in which the daemon stood still
 * and so could neither ask for a job nor send a share. */
void pool_excuse(struct pool *pool, double seconds, double now);

/* Ends the connection, with no blame on the pool, and has the next tick make a new one. */
void pool_reconnect(struct pool *pool, double now);

/* Counts a share under its verdict, and publishes a refusal. The pool does this for what it sends
 * itself; the miner does it for the blocks that the block store sends for this pool. */
void pool_count(struct pool *pool, const struct share *share, enum verdict verdict,
                const char *reason);

/* Fills in all of `out`, for status. */
void pool_describe(const struct pool *pool, struct pool_snapshot *out, double now);

/* Closes the connection, settles the shares that await a reply, and frees the pool. */
void pool_free(struct pool *pool);
