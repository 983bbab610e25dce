#include "daemon/sources/pool.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Seconds in which a sound pool gives its first job, even from across the world. */
    ARRIVAL_TIME = 2,
    /* A connection that lasts fewer seconds than this, without an accepted share, has not served.
     * One such is a restart at the pool; SHORT_LIVES_LIMIT in a row are a fault. */
    SHORT_LIFE = 5,
    SHORT_LIVES_LIMIT = 3,
    /* Seconds between attempts, so that a pool that is back is found within ten. */
    LONGEST_RETRY = 8,
    /* Seconds before a pool that refused us is asked again. Miningcore bans an address for ten
     * after a failed log-in, and ckpool for up to ten minutes. */
    FIRST_SLOW_RETRY = 15,
    LONGEST_SLOW_RETRY = 600,
    /* The latency shown is averaged over about so many replies, as TCP does it. */
    LATENCIES_AVERAGED = 8,
    /* So many of the places for shares that await a reply are kept for blocks. */
    PLACES_FOR_BLOCKS = 16,
};

/* Seconds. It is short because most failures are a restart, and doubles with each attempt. */
static const double first_retry = 0.25;

bool pool_is_up(const struct pool *pool)
{
    return scheduler_job(&pool->job_queue) || pool->is_resting;
}

bool pool_is_arriving(const struct pool *pool, double now)
{
    return !pool_is_up(pool) && !pool->is_down &&
           (!pool->source || pool->has_ended ||
            now - fmax(pool->opened, pool->last_job) < ARRIVAL_TIME);
}

/* A peer may echo the password. */
static struct error masked(const struct pool *pool, const char *text)
{
    char *copy = memory_copy(text, strlen(text) + 1);
    text_mask(copy, pool->config.password);
    struct error result;
    error_format(&result, "%s", copy);
    free(copy);
    return result;
}

static void end_attempt(struct pool *pool, double now)
{
    pool->has_ended = true;
    pool->is_resting = false;
    scheduler_set_job(&pool->job_queue, NULL, 0);
    pool->setup->changed(pool->setup->chooser, now);
}

static void go_down(struct pool *pool, bool retry_slowly, const char *reason, double now)
{
    int doublings = (int)fmin(pool->failed_attempts++, 16); /* by then, both are at their limit */
    pool->retry_at = retry_slowly
                         ? now + fmin(ldexp(FIRST_SLOW_RETRY, doublings), LONGEST_SLOW_RETRY)
                         : pool->opened + fmin(ldexp(first_retry, doublings), LONGEST_RETRY);
    pool->failures++;
    struct error before = pool->reason;
    pool->reason = masked(pool, reason);
    if (!pool->is_down || strcmp(before.message, pool->reason.message) != 0)
        PUBLISH(now, EVENT_POOL_DOWN, pool->config.name, pool->reason.message);
    pool->is_down = pool->is_on_probation = true;
    end_attempt(pool, now);
}

static void leave_unanswered(struct pool *pool, double now)
{
    struct error why;
    error_format(&why, "it has answered no share for %d s", SOURCE_REPLY_TIMEOUT);
    go_down(pool, true, why.message, now);
}

static void on_refused(void *context, const char *reason, const char *message)
{
    struct pool *pool = context;
    double now = pool->setup->clock();
    pool->has_source_ended = true;
    if (pool->has_ended)
        return;
    PUBLISH(now, EVENT_LOGIN_REFUSED, pool->config.name, masked(pool, reason).message,
            .message = masked(pool, message).message);
    go_down(pool, true, reason, now);
}

static void on_ended(void *context, enum source_end how, const char *reason)
{
    struct pool *pool = context;
    double now = pool->setup->clock();
    pool->has_source_ended = true;
    if (how == SOURCE_REFUSED)
        on_refused(pool, reason, "");
    if (pool->has_ended)
        return;
    /* A pool may close each connection before a share's time is up. */
    if (pool->pending && !credit_check_silence(&pool->credit, now)) {
        leave_unanswered(pool, now);
        return;
    }
    bool has_served = pool->has_had_share || now - pool->first_job >= SHORT_LIFE;
    pool->short_lives = pool->has_had_job && has_served ? 0 : pool->short_lives + 1;
    if (how != SOURCE_LOST || !pool->has_had_job || pool->short_lives >= SHORT_LIVES_LIMIT) {
        go_down(pool, false, reason, now);
        return;
    }
    PUBLISH(now, EVENT_POOL_RECONNECTING, pool->config.name, masked(pool, reason).message);
    pool->retry_at = now;
    end_attempt(pool, now);
}

static void on_logged_in(void *context)
{
    struct pool *pool = context;
    pool->is_logged_in = true;
    PUBLISH(pool->setup->clock(), EVENT_POOL_LOGGED_IN, pool->config.name,
            .url = pool->config.url.text);
}

/* Each change for the worse or the better is told once. */
static void check_payout(struct pool *pool, const struct job *job, double now)
{
    const struct payout *payout = &pool->payout;
    enum payout_problem before = payout->problem;
    payout_inspect(&pool->payout, job, &pool->config);
    if (payout->problem && payout->problem != before) {
        pool->has_told_payout = false;
        PUBLISH(now, EVENT_PAYOUT_WARNING, pool->config.name, payout_warning(payout).message);
    } else if (!payout->problem && payout->paid && !pool->has_told_payout) {
        pool->has_told_payout = true;
        PUBLISH(now, EVENT_PAYOUT_GOOD, pool->config.name,
                .payout = {payout->address, (double)payout->paid / (double)payout->reward});
    }
}

static void on_job(void *context, const struct job *job, bool fresh)
{
    struct pool *pool = context;
    double now = pool->setup->clock();
    if (pool->has_ended)
        return;
    pool->is_resting = !job && fresh;
    if (pool->is_resting)
        pool->last_job = pool->last_progress = now;
    if (job && template_of(job)) {
        pool->identity = template_of(job)->recipe.identity;
        pool->is_checked = template_of(job)->is_checked;
    }
    if ((job || fresh) && !pool->has_had_job) {
        pool->has_had_job = true;
        if (pool->is_down)
            PUBLISH(now, EVENT_POOL_UP, pool->config.name);
        pool->is_down = false;
        pool->first_job = pool->last_job = pool->last_progress = now;
    }
    scheduler_set_job(&pool->job_queue, job, pool->connections);
    pool->setup->changed(pool->setup->chooser, now);
    if (job && fresh) {
        pool->last_job = pool->last_progress = now;
        pool->jobs++;
        check_payout(pool, job, now);
        block_store_note_tip(pool->setup->blocks, job->previous_hash, now);
    }
}

static void settle(struct pool *pool, const struct share *share, enum verdict verdict,
                   const char *reason)
{
    block_store_note_verdict(pool->setup->blocks, share, verdict, reason, pool->setup->clock());
    share_totals_add(&pool->totals, share, verdict, clock_unix());
    pool->setup->settled(pool->setup->context, pool, share, verdict, reason);
}

static void weigh_reply(struct pool *pool, const struct share *share, enum verdict verdict,
                        const char *reason, const char *reply, double now)
{
    bool is_credited = credit_note_reply(&pool->credit, share, verdict == VERDICT_ACCEPTED, now);
    if (verdict == VERDICT_ACCEPTED) {
        pool->has_had_share = true;
        pool->failed_attempts = 0;
        pool->last_progress = now;
        return;
    }
    error_format(&pool->last_reject, "%s", *reason ? reason : "no reason given");
    PUBLISH(now, verdict == VERDICT_STALE ? EVENT_SHARE_STALE : EVENT_SHARE_REJECTED,
            pool->config.name, pool->last_reject.message, .message = masked(pool, reply).message);
    if (!is_credited && !pool->has_ended) {
        struct error why;
        error_format(&why, "it rejects nearly every share (%s)", pool->last_reject.message);
        go_down(pool, true, why.message, now);
    }
}

static void weigh_silence(struct pool *pool, const struct share *share, double now)
{
    /* A node's source follows its blocks itself, for as long as that takes. */
    if (pool->config.url.protocol == URL_NODE)
        return;
    credit_note_silence(&pool->credit, share);
    if (pool->has_ended)
        return;
    if (!credit_check_silence(&pool->credit, now))
        leave_unanswered(pool, now);
    else if (!credit_note_loss(&pool->credit, now))
        go_down(pool, true, "it leaves nearly every share unanswered", now);
}

static void on_verdict(void *context, const struct share *share, enum verdict verdict,
                       const char *reason, const char *reply, double latency)
{
    struct pool *pool = context;
    double now = pool->setup->clock();
    pool->pending--;
    struct error words = masked(pool, reason);
    settle(pool, share, verdict, words.message);
    if (!share_is_counted(share, verdict))
        return;
    if (!isnan(latency)) {
        double before = isnan(pool->latency) ? latency : pool->latency;
        pool->latency = before + (latency - before) / LATENCIES_AVERAGED;
        weigh_reply(pool, share, verdict, words.message, reply, now);
    } else if (verdict == VERDICT_UNANSWERED) {
        weigh_silence(pool, share, now);
    }
}

static void on_recovered(void *context, const struct share *share)
{
    settle(context, share, VERDICT_ACCEPTED, "");
}

static void on_notice(void *context, enum log_level level, const char *text)
{
    struct pool *pool = context;
    PUBLISH(pool->setup->clock(), EVENT_POOL_NOTICE, pool->config.name, masked(pool, text).message,
            .is_warning = level <= LOG_LEVEL_WARNING);
}

static void on_breach(void *context, const char *reason, const char *message)
{
    const struct pool *pool = context;
    PUBLISH(pool->setup->clock(), EVENT_PROTOCOL_BREACH, pool->config.name,
            masked(pool, reason).message, .message = masked(pool, message).message);
}

static void on_trace(void *context, bool sent, const char *text)
{
    const struct pool *pool = context;
    char *copy = memory_copy(text, strlen(text) + 1);
    text_mask(copy, pool->config.password);
    log_trace(pool->config.name, sent, copy);
    free(copy);
}

static void submit(struct pool *pool, const struct share *share, double now)
{
    struct share sent = *share;
    sent.serial = ++pool->last_serial;
    sent.sent = now;
    pool->pending++;
    pool->type->submit(pool->source, &sent, now);
    block_store_note_sent(pool->setup->blocks, share, now);
}

static void on_found(void *owner, uint64_t connection, const struct share *share, double now)
{
    struct pool *pool = owner;
    /* A connection that we have given up stays open until the next tick, and can carry a block. */
    bool has_ended = share->is_block ? pool->has_source_ended : pool->has_ended;
    if (!pool->source || has_ended || connection != pool->connections) {
        const struct found_block *block =
            share->is_block ? block_store_find(pool->setup->blocks, share->hash) : NULL;
        if (block && found_block_is_waiting(block))
            settle(pool, share, VERDICT_UNANSWERED, "it is kept, and will be submitted");
        else
            settle(pool, share, VERDICT_STALE, "its connection had ended");
    } else if (pool->pending >= SOURCE_MAX_PENDING - (share->is_block ? 0 : PLACES_FOR_BLOCKS)) {
        PUBLISH(now, EVENT_SHARES_WITHHELD, pool->config.name);
        settle(pool, share, VERDICT_WITHHELD, "too many shares await a reply");
    } else {
        submit(pool, share, now);
    }
}

struct pool *pool_new(const struct pool_config *config, const struct pool_setup *setup)
{
    struct pool *pool = memory_new(sizeof *pool);
    pool->config = *config;
    pool->setup = setup;
    pool->type = setup->source_type_for(&config->url);
    pool->job_queue =
        (struct job_queue){.owner = pool, .name = pool->config.name, .found = on_found};
    pool->latency = NAN;
    scheduler_add_job_queue(setup->scheduler, &pool->job_queue);
    return pool;
}

static void open_source(struct pool *pool, double hashrate, double now)
{
    pool->has_ended = pool->has_source_ended = false;
    pool->is_logged_in = pool->has_had_job = pool->has_had_share = false;
    pool->opened = pool->last_job = pool->last_progress = now;
    credit_begin(&pool->credit, now);
    pool->connections++;
    struct source_setup setup = {
        .network = pool->setup->network,
        .config = &pool->config,
        .blocks = pool->setup->blocks,
        .hashrate = hashrate,
        .job_timeout = pool->setup->job_timeout,
        .reconnect_state = &pool->reconnect_state,
        .listener = {pool, on_logged_in, on_job, on_verdict, on_recovered, on_notice,
                     pool->setup->trace ? on_trace : NULL, on_ended, on_refused, on_breach},
    };
    pool->source = pool->type->open(&setup, now);
}

static void close_source(struct pool *pool)
{
    pool->has_ended = true;
    if (pool->source)
        pool->type->close(pool->source);
    pool->source = NULL;
}

static void watch(struct pool *pool, double now)
{
    if (now - pool->last_progress > pool->setup->job_timeout) {
        struct error why;
        error_format(&why, "no job for %g s", pool->setup->job_timeout);
        go_down(pool, false, why.message, now);
    } else if (pool_is_up(pool)) {
        if (now - pool->first_job >= pool->setup->failback_delay)
            pool->is_on_probation = false;
        /* To give jobs proves nothing of a pool that was left for not crediting shares. */
        if (now - pool->first_job >= SHORT_LIFE && !pool->credit.is_in_doubt &&
            !pool->is_on_probation)
            pool->failed_attempts = 0;
    }
}

void pool_tick(struct pool *pool, bool is_wanted, double hashrate, double now)
{
    if (pool->source && !pool->has_ended)
        pool->type->tick(pool->source, hashrate, now);
    if (pool->source && !pool->has_ended) {
        if (is_wanted || pool->pending)
            watch(pool, now);
        else
            end_attempt(pool, now);
    }
    if (pool->has_ended)
        close_source(pool);
    if (!pool->source && is_wanted && now >= pool->retry_at)
        open_source(pool, hashrate, now);
}

void pool_trust(struct pool *pool, double now)
{
    pool->is_on_probation = false;
    pool->retry_at = now;
}

void pool_excuse(struct pool *pool, double seconds, double now)
{
    pool->last_progress = fmin(pool->last_progress + seconds, now);
}

void pool_reconnect(struct pool *pool, double now)
{
    pool->retry_at = now;
    if (pool->source && !pool->has_ended)
        end_attempt(pool, now);
}

static const char *state_name(const struct pool *pool)
{
    if (pool->is_resting)
        return "resting";
    if (pool_is_up(pool))
        return pool->job_queue.weight ? "mining" : "ready";
    if (pool->is_down)
        return "down";
    if (!pool->source)
        return "standby";
    return pool->is_logged_in && !pool->has_ended ? "waiting" : "connecting";
}

void pool_describe(const struct pool *pool, struct pool_snapshot *out, double now)
{
    const struct job *job = scheduler_job(&pool->job_queue);
    *out = (struct pool_snapshot){
        .protocol = pool->type->name,
        .state = state_name(pool),
        .active = pool_is_up(pool) && pool->job_queue.weight,
        .up = pool_is_up(pool),
        .weight = pool->config.weight,
        .difficulty = NAN,
        .mining_difficulty = NAN,
        .network_difficulty = NAN,
        .latency = pool->latency,
        .job_age = job ? now - pool->last_job : NAN,
        .jobs = pool->jobs,
        .connections = pool->connections,
        .failures = pool->failures,
        .pending = pool->pending,
        .hashes = pool->job_queue.hashes,
        .totals = pool->totals,
        .payout = pool->payout,
        .identity = pool->identity,
        .is_checked = pool->is_checked,
    };
    text_copy(out->name, sizeof out->name, pool->config.name);
    text_copy(out->url, sizeof out->url, pool->config.url.text);
    if (pool->config.url.protocol != URL_NODE)
        text_copy(out->user, sizeof out->user, pool->config.user);
    text_copy(out->reason, sizeof out->reason, pool->is_down ? pool->reason.message : "");
    text_copy(out->last_reject, sizeof out->last_reject, pool->last_reject.message);
    if (!job)
        return;
    struct target network;
    struct error unused;
    if (target_from_bits(&network, job->bits, &unused))
        out->network_difficulty = target_difficulty(network.bytes);
    out->difficulty = target_difficulty(job->target.bytes);
    out->mining_difficulty =
        fmax(out->difficulty, scheduler_least_difficulty(pool->setup->scheduler));
    out->version_mask = job_rolling_mask(job);
}

void pool_free(struct pool *pool)
{
    close_source(pool);
    if (pool->reconnect_state)
        pool->type->forget(pool->reconnect_state);
    scheduler_remove_job_queue(pool->setup->scheduler, &pool->job_queue);
    sodium_memzero(&pool->config, sizeof pool->config);
    free(pool);
}
