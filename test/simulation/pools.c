#include "common/bytes.h"
#include "common/memory.h"
#include "daemon/sources/pending.h"
#include "test/harness/unit.h"
#include "test/simulation/world.h"

#include <math.h>
#include <stdlib.h>

/* A job's token is its connection's serial number, above a count. */
struct virtual_source {
    struct virtual_pool *pool;
    struct source_listener listener;
    struct pending pending;
    uint64_t serial, jobs;
    uint32_t height; /* of its latest job */
    double last_job;
    double last_tick;
    double ignored_for; /* seconds that the miner has run since a share with no reply after it */
    uint64_t last_seen; /* the id of the last share that the pool has read */
    bool has_ended, is_cut_off;
};

bool pool_is_live(uint64_t token)
{
    for (size_t i = 0; i < world.miner->strategy.count; i++) {
        const struct pool *pool = world.miner->strategy.pools[i];
        const struct virtual_source *source = pool->source;
        if (source && source->serial == token >> 32)
            return pool->state != POOL_LEAVING && pool->state != POOL_ENDED;
    }
    return false;
}

/* All pools draw on the same few jobs, so the same headers keep coming up. */
static void vary(struct job *job)
{
    static const uint32_t masks[] = {0, 0x2000, 0x10a42000, HEADER_ROLLING_MASK};
    static const size_t sizes[] = {0, 1, 8};
    job->previous_hash[4] = (uint8_t)world_pick(3);
    job->version |= world_pick(4) ? 0 : 0x00800000;
    job->version_mask = masks[world_pick(COUNT_OF(masks))];
    job->extranonce_size = sizes[job->previous_hash[4]];
    job->time += (uint32_t)world_pick(4);
    job->time_span = world_pick(2) ? 600 : 0;
    job->time_is_paced = world_pick(2);
    job->time_origin = world.now;
}

uint32_t pool_height(const struct virtual_pool *pool)
{
    return pool->stuck_at ? pool->stuck_at : (uint32_t)(world.now / world.block_time);
}

void pool_send_job(struct virtual_pool *pool)
{
    struct virtual_source *source = pool->source;
    if (!source || source->has_ended || source->is_cut_off || pool->is_silent)
        return;
    struct job job = {.token = source->serial << 32 | ++source->jobs,
                      .version = 0x20000000,
                      .version_mask = HEADER_ROLLING_MASK,
                      .bits = 0x1703255b,
                      .coinbase = (const uint8_t[16]){0},
                      .coinbase_size = 16,
                      .extranonce_size = 8};
    source->height = pool_height(pool);
    bytes_store_le32(job.previous_hash, source->height);
    job.previous_hash[5] = pool->chain;
    job.bits += (uint32_t)pool->chain << 24; /* each chain is 256 times as easy as the last */
    if (world.is_erratic)
        vary(&job);
    struct error error;
    target_from_difficulty(&job.target, 2 + (double)world_pick(1000), &error);
    if (source->jobs == 1)
        source->listener.logged_in(source->listener.context);
    source->last_job = world.now;
    source->listener.job(source->listener.context, &job, true);
}

static void end(struct virtual_source *source, enum failure_cause cause)
{
    if (source && !source->has_ended) {
        source->has_ended = true;
        source_end(&source->listener, cause, NULL, "as the test wished");
    }
}

void pool_drop(struct virtual_pool *pool)
{
    end(pool->source, FAILURE_CLOSED);
}

static void *open_source(const struct source_setup *setup, double now)
{
    static uint64_t serials;
    (void)now;
    struct virtual_pool *pool = &world.pools[setup->config->url.port];
    pool->attempts++;
    pool->source = memory_copy(&(struct virtual_source){.pool = pool,
                                                        .listener = setup->listener,
                                                        .serial = ++serials,
                                                        .ignored_for = -INFINITY},
                               sizeof *pool->source);
    return pool->source;
}

static void submit(void *context, const struct share *share, double now)
{
    struct virtual_source *source = context;
    assert_int_equal(share->token >> 32, source->serial);
    assert_false(source->has_ended);
    source->ignored_for = fmax(source->ignored_for, 0);
    pending_add(&source->pending, ++world.submitted, share, now);
}

void pool_cut_off(struct virtual_pool *pool)
{
    if (pool->source)
        pool->source->is_cut_off = true;
}

static void answer_shares(struct virtual_source *source)
{
    struct virtual_pool *pool = source->pool;
    for (const struct pending_share *sent = source->pending.oldest, *next; sent; sent = next) {
        next = sent->next;
        if (sent->id <= source->last_seen)
            continue;
        source->last_seen = sent->id;
        if (pool->answers_few && world_pick(20))
            continue;
        pool->last_reply = world.now;
        source->ignored_for = -INFINITY;
        pending_settle(&source->pending, &source->listener, sent->id,
                       pool->rejects ? VERDICT_REJECTED : VERDICT_ACCEPTED, "", "", world.now);
    }
}

void pool_accept_oldest_share(struct virtual_pool *pool)
{
    struct virtual_source *source = pool->source;
    pool->last_reply = world.now;
    pending_settle(&source->pending, &source->listener, source->pending.oldest->id,
                   VERDICT_ACCEPTED, "", "", world.now);
}

void pool_step(struct virtual_pool *pool)
{
    struct virtual_source *source = pool->source;
    if (pool->is_silent)
        pool->last_silent = world.now;
    if (pool->ignores_shares || pool->answers_few)
        pool->last_ignoring = world.now;
    if (!source || source->is_cut_off)
        return;
    if (!pool->ignores_shares)
        answer_shares(source);
    if (pool->is_unreachable || pool->refuses_log_in)
        end(source, pool->is_unreachable ? FAILURE_UNREACHABLE : FAILURE_LOGIN);
    else if (world.now - source->last_job >= 30 || source->height != pool_height(pool))
        pool_send_job(pool);
}

static void tick(void *context, double hashrate, double now)
{
    (void)hashrate;
    struct virtual_source *source = context;
    source->ignored_for += fmin(now - source->last_tick, 1);
    source->last_tick = now;
    assert_true(source->ignored_for <= 40);
    pending_expire(&source->pending, &source->listener, now - SOURCE_REPLY_TIMEOUT, "");
}

static void close_source(void *context)
{
    struct virtual_source *source = context;
    pending_expire(&source->pending, &source->listener, INFINITY, "");
    if (source->pool->source == source)
        source->pool->source = NULL;
    free(source);
}

const struct source_type virtual_source_type = {.name = "virtual",
                                                .read_payout = payout_inspect,
                                                .open = open_source,
                                                .submit = submit,
                                                .tick = tick,
                                                .close = close_source};
