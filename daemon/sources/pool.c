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

/* Returns whether an attempt is under way, and neither side has ended it. */
static bool is_live(const struct pool *pool)
{
    return pool->state != POOL_CLOSED && pool->state != POOL_LEAVING && pool->state != POOL_ENDED;
}

bool pool_is_up(const struct pool *pool)
{
    return pool->state == POOL_READY || pool->state == POOL_RESTING;
}

bool pool_is_down(const struct pool *pool)
{
    return pool->failure.cause != FAILURE_NONE;
}

bool pool_is_arriving(const struct pool *pool, double now)
{
    return !pool_is_up(pool) && !pool_is_down(pool) &&
           (!is_live(pool) || now - pool->last_job < ARRIVAL_TIME);
}

/* A peer may echo the password, so its messages are masked. Our own sentences are not, since stars
 * in the place of a known word would give the password away. Sources mask what they quote in them.
 */
static struct error masked(const struct pool *pool, const char *text)
{
    char *copy = memory_copy(text, strlen(text) + 1);
    text_mask(copy, pool->config.password);
    struct error result;
    error_format(&result, "%s", copy);
    free(copy);
    return result;
}

/* `job` is NULL unless the state is POOL_READY. */
static void enter(struct pool *pool, enum pool_state state, const struct job *job, double now)
{
    pool->state = state;
    scheduler_set_job(&pool->job_queue, job, pool->connections);
    pool->setup->changed(pool->setup->chooser, now);
}

/* Each delay doubles while its own kind of failure repeats. So an outage, with its many quick
 * attempts, does not lengthen the wait after one refusal. */
static double next_attempt(struct pool *pool, enum failure_cause cause, double now)
{
    bool is_quick = failure_types[cause].retry == RETRY_SOON;
    unsigned *retries = is_quick ? &pool->quick_retries : &pool->slow_retries;
    int doublings = (int)fmin((*retries)++, 16); /* by then, both delays are at their limit */
    return is_quick ? pool->opened + fmin(ldexp(first_retry, doublings), LONGEST_RETRY)
                    : now + fmin(ldexp(FIRST_SLOW_RETRY, doublings), LONGEST_SLOW_RETRY);
}

/* A reason that only changes its wording, as with a node's progress, is not published again. The
 * list of problems logs the advice as the pool goes down, so only a later failure brings its own.
 */
static void note_failure(struct pool *pool, const struct failure *failure, double now)
{
    bool is_news =
        failure->cause != pool->failure.cause || strcmp(failure->advice, pool->failure.advice) != 0;
    if (is_news)
        PUBLISH(now, EVENT_POOL_DOWN, pool->config.name,
                pool_is_down(pool) ? failure_text(failure).message : failure->reason);
    pool->failure = *failure;
    pool->failures++;
    pool->is_on_probation = true;
    pool->retry_at = next_attempt(pool, failure->cause, now);
}

/* Ends the attempt from our side, because of what the pool has done. */
static void leave(struct pool *pool, struct failure failure, double now)
{
    note_failure(pool, &failure, now);
    enter(pool, POOL_LEAVING, NULL, now);
}

static struct failure silence_failure(void)
{
    return failure_make(FAILURE_SHARES_IGNORED, NULL, "it has answered no share for %d s",
                        SOURCE_REPLY_TIMEOUT);
}

/* Pools close the connections of slow miners, and restart. Neither makes a pool down. */
static void weigh_end(struct pool *pool, const struct failure *failure, double now)
{
    bool has_had_job = pool->first_job <= now;
    bool has_served = pool->accepted || now - pool->first_job >= SHORT_LIFE;
    pool->short_lives = has_served ? 0 : pool->short_lives + 1;
    if (failure->cause != FAILURE_CLOSED || !has_had_job ||
        pool->short_lives >= SHORT_LIVES_LIMIT) {
        note_failure(pool, failure, now);
        return;
    }
    PUBLISH(now, EVENT_POOL_RECONNECTING, pool->config.name, failure->reason);
    pool->retry_at = now;
}

static void on_ended(void *context, const struct failure *failure, const char *message)
{
    struct pool *pool = context;
    double now = pool->setup->clock();
    if (!is_live(pool)) {
        pool->state = POOL_ENDED;
        return;
    }
    if (failure_types[failure->cause].retry != RETRY_SOON) {
        PUBLISH(now, EVENT_LOGIN_REFUSED, pool->config.name, failure_text(failure).message,
                .message = masked(pool, message).message);
        note_failure(pool, failure, now);
    } else if (pool->pending && !credit_check_silence(&pool->credit, now)) {
        /* A pool may close each connection before a share's time is up. */
        struct failure silence = silence_failure();
        note_failure(pool, &silence, now);
    } else {
        weigh_end(pool, failure, now);
    }
    enter(pool, POOL_ENDED, NULL, now);
}

static void on_logged_in(void *context)
{
    struct pool *pool = context;
    if (pool->state == POOL_CONNECTING)
        pool->state = POOL_WAITING;
    PUBLISH(pool->setup->clock(), EVENT_POOL_LOGGED_IN, pool->config.name,
            .url = pool->config.url.text);
}

/* Each change for the worse or the better is told once. */
static void check_payout(struct pool *pool, const struct job *job, double now)
{
    const struct payout *payout = &pool->payout;
    enum payout_problem before = payout->problem;
    pool->type->read_payout(&pool->payout, job, &pool->config);
    if (payout->problem && payout->problem != before) {
        pool->has_told_payout = false;
        PUBLISH(now, EVENT_PAYOUT_WARNING, pool->config.name, payout_cause(payout).message);
    } else if (!payout->problem && payout->paid && !pool->has_told_payout) {
        pool->has_told_payout = true;
        PUBLISH(now, EVENT_PAYOUT_GOOD, pool->config.name,
                .payout = {payout->address, (double)payout->paid / (double)payout->reward});
    }
}

static void note_job(struct pool *pool, const struct job *job, bool is_fresh, double now)
{
    struct target network;
    struct error unused;
    pool->network_difficulty =
        target_from_bits(&network, job->bits, &unused) ? target_difficulty(network.bytes) : NAN;
    pool->difficulty = target_difficulty(job->target.bytes);
    pool->version_mask = job_rolling_mask(job);
    if (!is_fresh)
        return;
    check_payout(pool, job, now);
    struct tip tip = {.height = pool->payout.has_height ? pool->payout.height : 0,
                      .difficulty = pool->network_difficulty,
                      .seen = now};
    memcpy(tip.hash, job->previous_hash, HASH_SIZE);
    tips_note(&pool->tips, &tip);
    block_store_note_tip(pool->setup->blocks, job->previous_hash, now);
}

/* The first job or rest of an attempt ends the pool's failure. */
static void come_up(struct pool *pool, enum pool_state state, const struct job *job, bool is_fresh,
                    double now)
{
    if (is_fresh || pool->first_job > now)
        pool->last_job = pool->last_progress = now;
    pool->first_job = fmin(pool->first_job, now);
    if (pool_is_down(pool))
        PUBLISH(now, EVENT_POOL_UP, pool->config.name);
    pool->failure = (struct failure){.cause = FAILURE_NONE};
    enter(pool, state, state == POOL_READY ? job : NULL, now);
    if (job)
        note_job(pool, job, is_fresh, now);
}

static void on_job(void *context, const struct job *job, bool is_fresh)
{
    struct pool *pool = context;
    double now = pool->setup->clock();
    if (job && is_live(pool)) {
        pool->jobs += is_fresh;
        pool->last_job_time = clock_unix();
        come_up(pool, POOL_READY, job, is_fresh, now);
    } else if (pool_is_up(pool)) {
        enter(pool, POOL_WAITING, NULL, now);
    }
}

static void on_rest(void *context, const struct job *job)
{
    struct pool *pool = context;
    if (is_live(pool))
        come_up(pool, POOL_RESTING, job, true, pool->setup->clock());
}

static void on_facts(void *context, const struct node_facts *facts)
{
    struct pool *pool = context;
    pool->facts = *facts;
}

static void on_batching(void *context, bool may_batch)
{
    struct pool *pool = context;
    pool->credit.may_batch = may_batch;
}

static void settle(struct pool *pool, const struct share *share, enum verdict verdict,
                   const char *reason)
{
    block_store_note_verdict(pool->setup->blocks, share, verdict, reason, pool->setup->clock());
    share_totals_add(&pool->totals, share, verdict, clock_unix());
    pool->setup->settled(pool->setup->context, pool->config.name, share, verdict, reason);
}

static void tell_refusal(struct pool *pool, enum verdict verdict, const char *reason,
                         const char *reply)
{
    error_format(&pool->last_reject, "%s", *reason ? reason : "no reason given");
    PUBLISH(pool->setup->clock(),
            verdict == VERDICT_STALE ? EVENT_SHARE_STALE : EVENT_SHARE_REJECTED, pool->config.name,
            pool->last_reject.message, .message = masked(pool, reply).message);
}

void pool_count(struct pool *pool, const struct share *share, enum verdict verdict,
                const char *reason)
{
    share_totals_add(&pool->totals, share, verdict, clock_unix());
    if (verdict == VERDICT_REJECTED || verdict == VERDICT_STALE)
        tell_refusal(pool, verdict, reason, "");
}

static void weigh_reply(struct pool *pool, const struct share *share, enum verdict verdict,
                        const char *reason, const char *reply, double now)
{
    bool is_credited = credit_note_reply(&pool->credit, share, verdict == VERDICT_ACCEPTED, now);
    if (verdict == VERDICT_ACCEPTED) {
        pool->accepted++;
        pool->quick_retries = pool->slow_retries = 0;
        pool->last_progress = now;
        return;
    }
    tell_refusal(pool, verdict, reason, reply);
    if (!is_credited && is_live(pool))
        leave(pool,
              failure_make(FAILURE_SHARES_REFUSED, NULL, "it rejects nearly every share (%s)",
                           pool->last_reject.message),
              now);
}

static void weigh_silence(struct pool *pool, const struct share *share, double now)
{
    credit_note_silence(&pool->credit, share);
    if (!is_live(pool))
        return;
    if (!credit_check_silence(&pool->credit, now))
        leave(pool, silence_failure(), now);
    else if (!credit_note_loss(&pool->credit, now))
        leave(pool,
              failure_make(FAILURE_SHARES_IGNORED, NULL, "it leaves nearly every share unanswered"),
              now);
}

static void on_verdict(void *context, const struct share *share, enum verdict verdict,
                       const char *reason, const char *reply, double latency)
{
    struct pool *pool = context;
    double now = pool->setup->clock();
    pool->pending--;
    struct share settled = *share;
    settled.is_answered = !isnan(latency);
    settle(pool, &settled, verdict, reason);
    if (!share_is_counted(share, verdict))
        return;
    if (settled.is_answered) {
        double before = isnan(pool->latency) ? latency : pool->latency;
        pool->latency = before + (latency - before) / LATENCIES_AVERAGED;
        weigh_reply(pool, share, verdict, reason, reply, now);
    } else if (verdict == VERDICT_UNANSWERED) {
        weigh_silence(pool, share, now);
    }
}

static void on_notice(void *context, enum log_level level, const char *text)
{
    struct pool *pool = context;
    PUBLISH(pool->setup->clock(), EVENT_POOL_NOTICE, pool->config.name, text,
            .is_warning = level <= LOG_LEVEL_WARNING);
}

static void on_breach(void *context, const char *reason, const char *message)
{
    const struct pool *pool = context;
    PUBLISH(pool->setup->clock(), EVENT_PROTOCOL_BREACH, pool->config.name, reason,
            .message = masked(pool, message).message);
}

static void on_trace(void *context, bool sent, const char *text)
{
    const struct pool *pool = context;
    char *copy = memory_copy(text, strlen(text) + 1);
    if (!sent)
        text_mask(copy, pool->config.password);
    log_trace(pool->config.name, sent, copy);
    free(copy);
}

static void submit(struct pool *pool, const struct share *share, double now)
{
    struct share sent = *share;
    credit_note_share(&pool->credit, &sent, !pool->pending, now);
    pool->pending++;
    pool->type->submit(pool->source, &sent, now);
    block_store_note_sent(pool->setup->blocks, share, now);
}

static void on_found(void *owner, uint64_t connection, const struct share *share, double now)
{
    struct pool *pool = owner;
    bool can_send = is_live(pool) || (pool->state == POOL_LEAVING && share->is_block);
    if (!can_send || connection != pool->connections) {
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
    pool->latency = pool->difficulty = pool->network_difficulty = NAN;
    scheduler_add_job_queue(setup->scheduler, &pool->job_queue);
    return pool;
}

/* A log-in that has worked before is more likely refused by a fault of the peer than of ours. */
static bool is_retry_useless(const struct pool *pool)
{
    return failure_types[pool->failure.cause].retry == RETRY_IF_FIXED ||
           (pool->failure.cause == FAILURE_LOGIN && !pool->jobs);
}

void pool_configure(struct pool *pool, const struct pool_config *config, double now)
{
    pool->config = *config;
    if (is_retry_useless(pool))
        pool->retry_at = now;
}

static void open_source(struct pool *pool, double hashrate, double now)
{
    pool->state = POOL_CONNECTING;
    pool->accepted = 0;
    pool->first_job = INFINITY;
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
        .listener = {.context = pool,
                     .logged_in = on_logged_in,
                     .job = on_job,
                     .rest = on_rest,
                     .facts = on_facts,
                     .verdict = on_verdict,
                     .batching = on_batching,
                     .notice = on_notice,
                     .trace = pool->setup->trace ? on_trace : NULL,
                     .ended = on_ended,
                     .breach = on_breach},
    };
    pool->source = pool->type->open(&setup, now);
}

static void close_source(struct pool *pool)
{
    pool->state = POOL_CLOSED;
    if (pool->source)
        pool->type->close(pool->source);
    pool->source = NULL;
}

static void watch(struct pool *pool, double now)
{
    if (now - pool->last_progress > pool->setup->job_timeout) {
        leave(pool,
              failure_make(FAILURE_NO_WORK, NULL, "no job for %g s", pool->setup->job_timeout),
              now);
    } else if (pool_is_up(pool)) {
        if (now - pool->first_job >= pool->setup->failback_delay)
            pool->is_on_probation = false;
        /* Jobs prove nothing about a pool that was left because it did not credit shares. */
        if (now - pool->first_job >= SHORT_LIFE && !pool->credit.is_in_doubt &&
            !pool->is_on_probation)
            pool->quick_retries = pool->slow_retries = 0;
    }
}

void pool_tick(struct pool *pool, bool is_wanted, double hashrate, double now)
{
    if (is_live(pool))
        pool->type->tick(pool->source, hashrate, now);
    if (is_live(pool)) {
        if (is_wanted || pool->pending)
            watch(pool, now);
        else
            enter(pool, POOL_LEAVING, NULL, now);
    }
    if (!is_live(pool))
        close_source(pool);
    if (pool->state == POOL_CLOSED && is_wanted && now >= pool->retry_at)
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
    if (is_live(pool))
        enter(pool, POOL_LEAVING, NULL, now);
}

static const char *state_name(const struct pool *pool)
{
    static const char *const names[] = {
        [POOL_CLOSED] = "standby",   [POOL_CONNECTING] = "connecting",
        [POOL_WAITING] = "waiting",  [POOL_READY] = "ready",
        [POOL_RESTING] = "resting",  [POOL_LEAVING] = "connecting",
        [POOL_ENDED] = "connecting",
    };
    if (pool_is_down(pool))
        return "down";
    return pool->state == POOL_READY && pool->job_queue.weight ? "mining" : names[pool->state];
}

void pool_describe(const struct pool *pool, struct pool_snapshot *out, double now)
{
    bool is_up = pool_is_up(pool);
    double least_difficulty = scheduler_least_difficulty(pool->setup->scheduler);
    double trusted_at = pool->first_job + pool->setup->failback_delay;
    *out = (struct pool_snapshot){
        .protocol = pool->type->name,
        .state = state_name(pool),
        .active = is_up && pool->job_queue.weight,
        .up = is_up,
        .failure = pool->failure,
        .retry_in = pool_is_down(pool) ? fmax(pool->retry_at - now, 0) : NAN,
        .is_retry_useless = is_retry_useless(pool),
        .failback_in = is_up && pool->is_on_probation ? fmax(trusted_at - now, 0) : 0,
        .silent_for = is_up && pool->pending ? credit_silence(&pool->credit, now) : 0,
        .blocks_behind = is_up && tips_is_behind(&pool->tips, now) ? pool->tips.lag : 0,
        .weight = pool->config.weight,
        .difficulty = is_up ? pool->difficulty : NAN,
        .mining_difficulty =
            is_up && !isnan(pool->difficulty) ? fmax(pool->difficulty, least_difficulty) : NAN,
        .network_difficulty = is_up ? pool->network_difficulty : NAN,
        .version_mask = is_up ? pool->version_mask : 0,
        .latency = pool->latency,
        .job_age = pool->state == POOL_READY ? now - pool->last_job : NAN,
        .last_job = pool->last_job_time,
        .jobs = pool->jobs,
        .cancelled_works = pool->job_queue.cancelled_works,
        .connections = pool->connections,
        .failures = pool->failures,
        .pending = pool->pending,
        .hashes = pool->job_queue.hashes,
        .totals = pool->totals,
        .payout = pool->payout,
        .node = pool->facts,
    };
    if (pool->facts.height) /* which moves on during a short rest, when no job comes */
        out->payout.height = pool->facts.height;
    text_copy(out->name, sizeof out->name, pool->config.name);
    text_copy(out->url, sizeof out->url, pool->config.url.text);
    text_copy(out->host, sizeof out->host, pool->config.url.host);
    text_copy(out->user, sizeof out->user, pool->type->has_secret_user ? "" : pool->config.user);
    text_copy(out->reason, sizeof out->reason, failure_text(&pool->failure).message);
    text_copy(out->leader, sizeof out->leader, out->blocks_behind ? pool->tips.leader : "");
    text_copy(out->last_reject, sizeof out->last_reject, pool->last_reject.message);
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
