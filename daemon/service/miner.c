#include "daemon/service/miner.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/base/events/events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* These are seconds. */
enum {
    /* A busy machine may be late with a tick, but by this much only if the daemon stood still. */
    STANDSTILL = 2,
    /* This is ample to read what the pools sent meanwhile, and for one more exchange with each. */
    CATCHING_UP = 1,
    /* A connection outlives a shorter suspend, and its job is then no older than usual. */
    LONG_SUSPEND = 10,
};

static void on_block(void *context, const struct block_finding *finding, double now)
{
    struct miner *miner = context;
    block_store_add(miner->setup.blocks, finding, now);
}

/* A total that began after the block was counted, as with a pool that a reload replaced, stays 0.
 */
static void count_block(struct share_totals *totals, int change)
{
    if (change > 0 || totals->blocks)
        totals->blocks += (uint64_t)change;
}

static void on_block_counted(void *context, const struct found_block *block, int change)
{
    struct miner *miner = context;
    count_block(&miner->totals, change);
    struct device *device = rig_find(&miner->rig, block->share.device);
    if (device)
        count_block(&device->totals, change);
    struct pool *pool = strategy_find(&miner->strategy, block->source);
    if (pool)
        count_block(&pool->totals, change);
}

static void log_share(struct miner *miner, const struct recent_share *recent)
{
    if (recent->verdict == VERDICT_ACCEPTED && !recent->is_block &&
        miner->totals.shares[VERDICT_ACCEPTED] == 1)
        PUBLISH(miner->setup.clock(), EVENT_FIRST_SHARE, recent->pool);
    else
        log_debug("pool %s: share of difficulty %s from %s: %s", recent->pool,
                  units_difficulty(recent->difficulty).text, recent->device,
                  verdict_name(recent->verdict));
}

static void on_settled(void *context, const char *pool, const struct share *share,
                       enum verdict verdict, const char *reason)
{
    struct miner *miner = context;
    struct recent_share *recent = &miner->shares[miner->share_total++ % SNAPSHOT_RECENT_SHARES];
    *recent = (struct recent_share){.time = clock_unix(),
                                    .difficulty = target_difficulty(share->hash),
                                    .verdict = verdict,
                                    .is_block = share->is_block};
    text_copy(recent->pool, sizeof recent->pool, pool);
    share_totals_add(&miner->totals, share, verdict, recent->time);
    struct device *device = rig_find(&miner->rig, share->device);
    if (device)
        share_totals_add(&device->totals, share, verdict, recent->time);
    memcpy(recent->device, share->device, sizeof recent->device);
    log_share(miner, recent);
    miner->setup.settled(miner->setup.context, pool, share, verdict, reason);
}

/* Status, the metrics and the share log count a node's block among the shares, as other miners do.
 * A block that an earlier run left behind counts only in this run's favor. */
static void on_block_judged(void *context, const struct found_block *block)
{
    struct miner *miner = context;
    enum verdict verdict = block->state == BLOCK_REJECTED ? VERDICT_REJECTED
                           : block->state == BLOCK_STALE  ? VERDICT_STALE
                                                          : VERDICT_ACCEPTED;
    if (block->is_from_earlier_run && verdict != VERDICT_ACCEPTED)
        return;
    struct pool *pool = strategy_find(&miner->strategy, block->source);
    struct share share = block->share;
    share.is_answered = true;
    if (pool)
        pool_count(pool, &share, verdict, block->reason);
    on_settled(miner, block->source, &share, verdict, block->reason);
}

struct miner *miner_new(const struct miner_setup *setup)
{
    struct miner *miner = memory_new(sizeof *miner);
    miner->setup = *setup;
    miner->started = miner->last_tick = setup->clock();
    miner->scheduler = scheduler_new(setup->seed);
    scheduler_watch_blocks(miner->scheduler, miner, on_block);
    setup->blocks->owner = miner;
    setup->blocks->counted = on_block_counted;
    setup->blocks->judged = on_block_judged;
    miner->rig = (struct rig){.scheduler = miner->scheduler, .launcher = &miner->setup.launcher};
    miner->strategy.setup = (struct pool_setup){
        .scheduler = miner->scheduler,
        .network = setup->network,
        .source_type_for = setup->source_type_for,
        .clock = setup->clock,
        .blocks = setup->blocks,
        .trace = setup->trace,
        .context = miner,
        .settled = on_settled,
    };
    return miner;
}

void miner_configure(struct miner *miner, const struct config *config, const struct inventory *gpus)
{
    double now = miner->setup.clock();
    miner->rig.hours = config->hours;
    rig_configure(&miner->rig, config, gpus, now);
    rig_apply_rests(&miner->rig, now);
    strategy_configure(&miner->strategy, config, now);
}

struct rates miner_rates(const struct miner *miner)
{
    struct rates total = {0};
    for (size_t i = 0; i < miner->rig.total; i++) {
        struct rates rates = meter_rates(&miner->rig.devices[i]->meter);
        total.now += rates.now;
        total.minute += rates.minute;
        total.five_minutes += rates.five_minutes;
        total.fifteen_minutes += rates.fifteen_minutes;
        total.hashes += rates.hashes;
    }
    return total;
}

/* Each deadline of a pool has passed after a standstill, though its answer may be waiting unread.
 * So no pool is judged for a moment. A second standstill does not prolong that, or a daemon that is
 * always starved would never connect. */
static void notice_standstill(struct miner *miner, double now)
{
    double gap = now - miner->last_tick;
    if (gap > STANDSTILL) {
        PUBLISH(now, EVENT_STOOD_STILL, .seconds = gap);
        if (miner->last_tick >= miner->caught_up_at)
            miner->caught_up_at = now + CATCHING_UP;
        for (size_t i = 0; i < miner->strategy.count; i++)
            pool_excuse(miner->strategy.pools[i], gap, now);
    }
    miner->last_tick = now;
}

void miner_wake(struct miner *miner, double seconds)
{
    double now = miner->setup.clock();
    rig_wake(&miner->rig, seconds);
    if (seconds < LONG_SUSPEND)
        return;
    PUBLISH(now, EVENT_WOKE, .seconds = seconds);
    /* The backups go first, so that none of them takes over with a job that is as old. */
    for (size_t i = miner->strategy.count; i--;)
        pool_reconnect(miner->strategy.pools[i], now);
}

void miner_tick(struct miner *miner)
{
    double now = miner->setup.clock();
    events_tick(now);
    rig_tick(&miner->rig, now);
    block_store_tick(miner->setup.blocks, now);
    if (miner->is_stopping)
        return;
    notice_standstill(miner, now);
    if (now >= miner->caught_up_at)
        strategy_tick(&miner->strategy, now);
    else
        scheduler_dispatch(miner->scheduler, now);
    while ((double)miner->history_total + 1 <= now - miner->started)
        miner->history[miner->history_total++ % SNAPSHOT_HISTORY] = miner_rates(miner).now;
}

/* The daemon is in the first of these states that some device gives it. */
static const char *state_name(const struct snapshot *snapshot)
{
    static const char *const states[][2] = {
        {"mining", "mining"}, {"idle", "waiting"}, {"starting", "starting"},
        {"paused", "paused"}, {"hot", "paused"},
    };
    for (size_t i = 0; i < COUNT_OF(states); i++)
        for (size_t j = 0; j < snapshot->device_count; j++)
            if (strcmp(snapshot->devices[j].state, states[i][0]) == 0)
                return states[i][1];
    return "failed";
}

static void estimate_times(const struct miner *miner, struct snapshot *out)
{
    double weights = 0, shares = 0, blocks = 0;
    for (size_t i = 0; i < out->pool_count; i++) {
        if (!out->pools[i].active)
            continue;
        double weight = miner->strategy.pools[i]->job_queue.weight;
        weights += weight;
        shares += weight / out->pools[i].mining_difficulty;
        blocks += weight / out->pools[i].network_difficulty;
    }
    /* The next share is near, so the present rate tells its time best. A block may be months off.
     */
    double hashes = weights > 0 ? TARGET_HASHES_PER_DIFFICULTY * weights : NAN;
    out->expected_share_time = out->rates.now > 0 ? hashes / shares / out->rates.now : NAN;
    out->expected_block_time = out->steady_rate > 0 ? hashes / blocks / out->steady_rate : NAN;
}

/* Copies a ring's items, oldest first, and returns how many. */
static size_t unwind(void *out, const void *ring, size_t size, size_t capacity, size_t total)
{
    size_t count = total < capacity ? total : capacity;
    for (size_t i = 0; i < count; i++)
        memcpy((char *)out + i * size, (const char *)ring + (total - count + i) % capacity * size,
               size);
    return count;
}

static void describe_blocks(const struct block_store *store, struct snapshot *out)
{
    const struct block_list *list = &store->list;
    out->tallies = store->tallies;
    out->troubled_block_count = 0;
    for (size_t i = list->count; i-- && out->troubled_block_count < SNAPSHOT_TROUBLED_BLOCKS;) {
        const struct found_block *block = list->blocks[i];
        if ((found_block_is_waiting(block) && *block->reason) ||
            found_block_is_recent_fault(block, out->time))
            out->troubled_blocks[out->troubled_block_count++] = *block;
    }
    out->block_count = list->count < SNAPSHOT_RECENT_BLOCKS ? list->count : SNAPSHOT_RECENT_BLOCKS;
    for (size_t i = 0; i < out->block_count; i++)
        out->blocks[i] = *list->blocks[list->count - out->block_count + i];
}

void miner_describe(const struct miner *miner, struct snapshot *out)
{
    double now = miner->setup.clock();
    out->strategy = miner->strategy.kind == STRATEGY_SPLIT ? "split" : "failover";
    out->time = clock_unix();
    out->uptime = now - miner->started;
    out->rates = miner_rates(miner);
    out->steady_rate = scheduler_steady_rate(miner->scheduler);
    out->best_hash = scheduler_best_hash(miner->scheduler);
    out->power = rig_power(&miner->rig);
    out->energy_joules = rig_energy(&miner->rig);
    out->totals = miner->totals;
    out->pending = strategy_pending(&miner->strategy);
    out->share_rate_limit = SCHEDULER_SHARE_RATE_LIMIT;

    out->healthy = false;
    out->hardware_errors = 0;
    out->device_count = miner->rig.count;
    for (size_t i = 0; i < out->device_count; i++) {
        device_describe(miner->rig.devices[i], &out->devices[i], now);
        out->healthy |= out->devices[i].usable;
    }
    for (size_t i = 0; i < miner->rig.total; i++)
        out->hardware_errors += miner->rig.devices[i]->hardware_errors;
    out->pool_count = miner->strategy.count;
    out->jobs = miner->strategy.former_jobs;
    out->failures = miner->strategy.former_failures;
    for (size_t i = 0; i < out->pool_count; i++) {
        pool_describe(miner->strategy.pools[i], &out->pools[i], now);
        out->pools[i].priority = strategy_priority(&miner->strategy, miner->strategy.pools[i]);
        out->jobs += out->pools[i].jobs;
        out->failures += out->pools[i].failures;
    }
    out->scheduled = scheduler_counts(miner->scheduler);
    out->state = miner->is_stopping ? "stopping" : state_name(out);
    estimate_times(miner, out);
    describe_blocks(miner->setup.blocks, out);

    out->share_count = unwind(out->shares, miner->shares, sizeof *out->shares,
                              SNAPSHOT_RECENT_SHARES, miner->share_total);
    out->history_count = unwind(out->history, miner->history, sizeof *out->history,
                                SNAPSHOT_HISTORY, miner->history_total);
    out->event_count = log_recent(out->events);
}

void miner_stop(struct miner *miner)
{
    miner->is_stopping = true;
    rig_stop(&miner->rig, miner->setup.clock());
}

bool miner_has_stopped(const struct miner *miner)
{
    return !strategy_pending(&miner->strategy) && !block_store_is_sending(miner->setup.blocks) &&
           !rig_has_workers(&miner->rig);
}

void miner_free(struct miner *miner)
{
    strategy_free(&miner->strategy);
    rig_free(&miner->rig);
    scheduler_free(miner->scheduler);
    miner->setup.blocks->counted = NULL;
    miner->setup.blocks->judged = NULL;
    events_flush();
    free(miner);
}
