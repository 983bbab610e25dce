/* Pools, scheduler and devices joined up, with their totals. It does no input or output of its own:
 * service.c gives it a real world, and the simulation a virtual one. */
#pragma once

#include "daemon/mining/devices/rig.h"
#include "daemon/report/snapshot.h"
#include "daemon/sources/strategy.h"

/* What the pointers name outlives the miner. */
struct miner_setup {
    double (*clock)(void);
    uint64_t seed;
    struct launcher launcher;
    const struct source_type *(*source_type_for)(const struct url *url);
    struct network *network;
    struct block_store *blocks;
    bool trace;

    /* Is called once for each share, with what became of it. It must not call the miner. */
    void *context;
    void (*settled)(void *context, const char *pool, const struct share *share,
                    enum verdict verdict, const char *reason);
};

struct miner {
    struct miner_setup setup;
    struct scheduler *scheduler;
    struct strategy strategy;
    struct rig rig;

    double started, last_tick;
    double caught_up_at; /* after a standstill, no pool is judged before this */
    bool is_stopping;
    struct share_totals totals;
    /* These two are rings, of which the totals say where the next item goes. */
    struct recent_share shares[SNAPSHOT_RECENT_SHARES];
    double history[SNAPSHOT_HISTORY];
    size_t share_total, history_total;
};

/* Returns a miner without pools or devices. It copies `setup`. */
struct miner *miner_new(const struct miner_setup *setup);

/* Sets the pools and the devices. Call it at the start, and at each reload. */
void miner_configure(struct miner *miner, const struct config *config,
                     const struct inventory *gpus);

/* Lets every pool and device act on the time. Call it about ten times a second. */
void miner_tick(struct miner *miner);

/* Tells the miner that the machine has been suspended for `seconds`, which its clock did not count.
 * After a long suspend the jobs are old and the connections dead, so it makes new ones. */
void miner_wake(struct miner *miner, double seconds);

/* Returns the rates of all devices together, retired ones too. */
struct rates miner_rates(const struct miner *miner);

/* Fills in the snapshot, except for what only the service knows, such as `pid` and `lifetime`. */
void miner_describe(const struct miner *miner, struct snapshot *out);

/* Ends the workers. Keep ticking, for as long as shares may wait for their verdicts. */
void miner_stop(struct miner *miner);

/* Returns whether nothing is left to wait for, after miner_stop. */
bool miner_has_stopped(const struct miner *miner);

/* Closes the pools and frees the miner, after miner_stop. */
void miner_free(struct miner *miner);
