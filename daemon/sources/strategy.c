#include "daemon/sources/strategy.h"

#include "common/text/text.h"
#include "daemon/base/events/events.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Takes the pool that serves `config` out of `old`, if there is one. */
static struct pool *take_match(struct pool **old, size_t count, const struct pool_config *config,
                               bool by_name_too)
{
    for (size_t i = 0; i < count; i++) {
        struct pool *pool = old[i];
        if (pool && config_same_connection(&pool->config, config) &&
            (!by_name_too || strcmp(pool->config.name, config->name) == 0)) {
            old[i] = NULL;
            return pool;
        }
    }
    return NULL;
}

struct pool *strategy_find(const struct strategy *strategy, const char *name)
{
    for (size_t i = 0; i < strategy->count; i++)
        if (strcasecmp(name, strategy->pools[i]->config.name) == 0)
            return strategy->pools[i];
    return NULL;
}

static void on_pool_changed(void *strategy, double now)
{
    strategy_choose(strategy, now);
}

void strategy_configure(struct strategy *strategy, const struct config *config, double now)
{
    strategy->kind = config->strategy;
    strategy->setup.changed = on_pool_changed;
    strategy->setup.chooser = strategy;
    strategy->setup.job_timeout = config->job_timeout;
    strategy->setup.failback_delay = config->failback_delay;

    struct pool *old[CONFIG_MAX_POOLS], *kept[CONFIG_MAX_POOLS] = {NULL};
    size_t old_count = strategy->count;
    memcpy(old, strategy->pools, sizeof old);
    for (size_t i = 0; i < config->pool_count; i++)
        kept[i] = take_match(old, old_count, &config->pools[i], true);
    for (size_t i = 0; i < config->pool_count; i++) {
        struct pool *pool =
            kept[i] ? kept[i] : take_match(old, old_count, &config->pools[i], false);
        if (pool)
            pool_configure(pool, &config->pools[i], now);
        strategy->pools[i] = pool ? pool : pool_new(&config->pools[i], &strategy->setup);
    }
    strategy->count = config->pool_count;
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i])
            continue;
        /* The operator's switch holds for the pool's name, also when its settings change. */
        if (old[i] == strategy->preferred)
            strategy->preferred = strategy_find(strategy, old[i]->config.name);
        strategy->former_jobs += old[i]->jobs;
        strategy->former_failures += old[i]->failures;
        pool_free(old[i]);
    }
    strategy_choose(strategy, now);
}

/* Lists the pools from best to worst. Under "split", those with a weight come before the reserves.
 */
static size_t rank(const struct strategy *strategy, struct pool *out[CONFIG_MAX_POOLS])
{
    size_t count = 0;
    if (strategy->preferred)
        out[count++] = strategy->preferred;
    for (unsigned reserves = 0; reserves < 2; reserves++)
        for (size_t i = 0; i < strategy->count; i++)
            if (strategy->pools[i] != strategy->preferred &&
                (strategy->kind == STRATEGY_SPLIT && !strategy->pools[i]->config.weight) ==
                    reserves)
                out[count++] = strategy->pools[i];
    return count;
}

size_t strategy_priority(const struct strategy *strategy, const struct pool *pool)
{
    struct pool *ranked[CONFIG_MAX_POOLS];
    size_t count = rank(strategy, ranked), place = 0;
    while (place < count && ranked[place] != pool)
        place++;
    return place;
}

/* A pool that is on probation or has fallen behind is taken only when no other is fit. One on
 * probation is then kept. */
static bool is_fit(const struct pool *pool, double now)
{
    return pool_is_up(pool) && !tips_is_behind(&pool->tips, now) &&
           (!pool->is_on_probation || pool->job_queue.weight);
}

static bool takes_part_in_split(const struct strategy *strategy, const struct pool *pool)
{
    return strategy->kind == STRATEGY_SPLIT && pool->config.weight;
}

static struct pool *choose_first(const struct strategy *strategy, double now)
{
    struct pool *ranked[CONFIG_MAX_POOLS], *fallback = NULL;
    size_t count = rank(strategy, ranked);
    bool has_mined = *strategy->mined;
    for (size_t i = 0; i < count; i++) {
        if (is_fit(ranked[i], now))
            return ranked[i];
        /* At the start, the quickest pool to answer does not go before a better one. */
        if (!has_mined && pool_is_arriving(ranked[i], now))
            return NULL;
        if (pool_is_up(ranked[i]) && (!fallback || (tips_is_behind(&fallback->tips, now) &&
                                                    !tips_is_behind(&ranked[i]->tips, now))))
            fallback = ranked[i];
    }
    return fallback;
}

static void log_choice(struct strategy *strategy, double now)
{
    struct error names = {""};
    for (size_t i = 0; i < strategy->count; i++)
        if (strategy->pools[i]->job_queue.weight)
            error_format(&names, "%s%s%s", names.message, *names.message ? ", " : "",
                         strategy->pools[i]->config.name);
    if (!*names.message || (strcmp(names.message, strategy->mined) == 0 && !strategy->has_no_pool))
        return;
    PUBLISH(now, *strategy->mined && !strategy->has_no_pool ? EVENT_FAILOVER : EVENT_MINING_ON,
            .pools = names.message);
    strategy->has_no_pool = false;
    memcpy(strategy->mined, names.message, sizeof strategy->mined);
}

static void notice_outage(struct strategy *strategy, double now)
{
    for (size_t i = 0; i < strategy->count; i++)
        if (!pool_is_down(strategy->pools[i]))
            return;
    if (!strategy->has_no_pool)
        PUBLISH(now, EVENT_NO_POOL);
    strategy->has_no_pool = true;
}

void strategy_choose(struct strategy *strategy, double now)
{
    const struct pool *first = choose_first(strategy, now);
    bool splits = first && first != strategy->preferred && takes_part_in_split(strategy, first);
    bool has_changed = false;
    for (size_t i = 0; i < strategy->count; i++) {
        struct pool *pool = strategy->pools[i];
        unsigned weight = first && pool == first;
        if (splits && (weight || is_fit(pool, now)))
            weight = pool->config.weight;
        has_changed |= weight != pool->job_queue.weight;
        scheduler_set_weight(strategy->setup.scheduler, &pool->job_queue, weight);
    }
    scheduler_dispatch(strategy->setup.scheduler, now);
    if (has_changed)
        log_choice(strategy, now);
    notice_outage(strategy, now);
}

bool strategy_switch(struct strategy *strategy, const char *name, double now, struct error *error)
{
    struct text_guess guess = {.word = name};
    struct pool *named = strategy_find(strategy, name);
    for (size_t i = 0; i < strategy->count; i++)
        text_guess_offer(&guess, strategy->pools[i]->config.name);
    if (!named && strcasecmp(name, "auto") != 0)
        return guess.best
                   ? error_set(error, "there is no pool \"%s\"; did you mean \"%s\"?", name,
                               guess.best)
                   : error_set(error, "there is no pool \"%s\"; \"hashwarp status\" lists them",
                               name);
    strategy->preferred = named;
    if (named)
        pool_trust(named, now);
    strategy_choose(strategy, now);
    return true;
}

static double rate_when_mined(const struct strategy *strategy, const struct pool *pool)
{
    double all = scheduler_capacity(strategy->setup.scheduler), weights = 0;
    if (pool == strategy->preferred || !takes_part_in_split(strategy, pool))
        return all;
    for (size_t i = 0; i < strategy->count; i++)
        weights += strategy->pools[i]->config.weight;
    return all * pool->config.weight / weights;
}

static void compare_tips(struct strategy *strategy)
{
    for (size_t i = 0; i < strategy->count; i++)
        for (size_t j = 0; j < strategy->count; j++)
            if (i != j)
                tips_compare(&strategy->pools[i]->tips, &strategy->pools[j]->tips,
                             strategy->pools[j]->config.name);
}

void strategy_tick(struct strategy *strategy, double now)
{
    compare_tips(strategy);
    /* Every pool down to the one that would take over stays connected. */
    struct pool *ranked[CONFIG_MAX_POOLS];
    size_t count = rank(strategy, ranked), sound = 0;
    for (size_t i = 0; i < count; i++) {
        struct pool *pool = ranked[i];
        bool is_wanted = sound < 2 || pool->job_queue.weight ||
                         takes_part_in_split(strategy, pool) || pool->type->always_connected;
        pool_tick(pool, is_wanted, rate_when_mined(strategy, pool), now);
        sound += is_fit(pool, now) || pool_is_arriving(pool, now);
    }
    strategy_choose(strategy, now);
}

uint64_t strategy_pending(const struct strategy *strategy)
{
    uint64_t pending = 0;
    for (size_t i = 0; i < strategy->count; i++)
        pending += strategy->pools[i]->pending;
    return pending;
}

void strategy_free(struct strategy *strategy)
{
    while (strategy->count)
        pool_free(strategy->pools[--strategy->count]);
}
