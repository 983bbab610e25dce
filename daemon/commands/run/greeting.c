#include "daemon/commands/run/greeting.h"

#include "common/text/units.h"
#include "daemon/base/log.h"

#include <math.h>
#include <string.h>

enum {
    /* Seconds. The first report of hashes covers too little time for a rate worth quoting. */
    SETTLING_TIME = 1,
    /* The pause between lines starts before a newcomer would give up, and doubles. */
    FIRST_PAUSE = 5,
    LONGEST_PAUSE = 300,
    /* A wait of seven times the average happens by chance once in a thousand runs. */
    SUSPICIOUS_WAIT = 7,
};

static void introduce_devices(const struct config *config, const struct inventory *gpus)
{
    struct error list = {""};
    for (const struct gpu_info *gpu = gpus->gpus; gpu < gpus->gpus + gpus->count; gpu++)
        error_format(&list, "%s%sgpu%u (%s)", list.message, *list.message ? ", " : "", gpu->index,
                     gpu->name);
    if (config->cpu_threads)
        error_format(&list, "%s%s%u CPU thread%s", list.message, *list.message ? " and " : "",
                     config->cpu_threads, config->cpu_threads == 1 ? "" : "s");
    log_info("mining SHA-256d on %s; Ctrl-C stops it", list.message);
}

static void introduce_pool(const struct pool_config *pool, const char *role)
{
    if (pool->url.protocol != URL_NODE)
        log_info("%sfor the pool %s, which credits %s", role, pool->url.text, pool->user);
    else
        log_info("%ssolo, for the node %s; a block pays %s", role, pool->url.text,
                 *pool->payout_address ? pool->payout_address : "the node's own wallet");
    if (pool->block_interval > 0)
        log_info("mining for it rests until %s after each block",
                 units_duration(pool->block_interval).text);
}

void greeting_introduce(const struct config *config, const struct inventory *gpus)
{
    introduce_devices(config, gpus);
    for (size_t i = 0; i < config->pool_count; i++) {
        bool is_split = config->strategy == STRATEGY_SPLIT;
        bool is_backup = is_split ? config->pools[i].weight == 0 : i > 0;
        introduce_pool(&config->pools[i], is_backup ? "as a backup: " : "");
    }
}

/* A first share that was refused, or is still unanswered, is no problem yet, but no comfort either.
 */
static bool is_well(const struct snapshot *snapshot)
{
    const uint64_t *shares = snapshot->totals.shares;
    return !snapshot->problems.count && !shares[VERDICT_REJECTED] && !shares[VERDICT_UNANSWERED] &&
           !snapshot->pending;
}

static void reassure(const struct greeting *greeting, const struct snapshot *snapshot,
                     const char *prize)
{
    struct units_text waited = units_duration(greeting->seconds_mined);
    struct units_text expected = units_duration(snapshot->expected_share_time);
    if (greeting->expected_shares > SUSPICIOUS_WAIT)
        log_warning("no %s has been accepted in %s, though one should take about %s; see "
                    "\"hashwarp status\", or run with --trace",
                    prize, waited.text, expected.text);
    else if (is_well(snapshot))
        log_info("all is well at %s: no %s yet after %s, and one takes %s on average",
                 units_rate(snapshot->rates.now).text, prize, waited.text, expected.text);
}

static double pause_after(double seconds)
{
    return fmin(fmax(seconds, FIRST_PAUSE), LONGEST_PAUSE);
}

/* A run that begins within a node's block_interval hashes nothing, perhaps for many minutes. */
static void explain_rest(struct greeting *greeting, const struct snapshot *snapshot)
{
    bool is_resting = false;
    for (size_t i = 0; i < snapshot->pool_count; i++)
        is_resting |= strcmp(snapshot->pools[i].state, "resting") == 0;
    if (!is_resting || strcmp(snapshot->state, "waiting") != 0 || !is_well(snapshot) ||
        snapshot->totals.shares[VERDICT_ACCEPTED] || snapshot->uptime < greeting->next_rest_line)
        return;
    log_info("all is well: it is too soon after the node's last block to mine the next");
    greeting->next_rest_line = snapshot->uptime + pause_after(snapshot->uptime);
}

/* With a node, every share is a block. */
static bool mines_shares(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->pool_count; i++)
        if (snapshot->pools[i].active && strcmp(snapshot->pools[i].protocol, "node") != 0)
            return true;
    return false;
}

void greeting_follow(struct greeting *greeting, const struct snapshot *snapshot)
{
    bool is_mining =
        strcmp(snapshot->state, "mining") == 0 && isfinite(snapshot->expected_share_time);
    double step = greeting->last_mining > 0 ? snapshot->uptime - greeting->last_mining : 0;
    greeting->last_mining = is_mining ? snapshot->uptime : 0;
    if (!is_mining) {
        explain_rest(greeting, snapshot);
        return;
    }
    greeting->seconds_mined += step;
    greeting->expected_shares += step / snapshot->expected_share_time;
    if (greeting->seconds_mined < fmax(greeting->next_line, SETTLING_TIME))
        return;

    bool has_shares = mines_shares(snapshot);
    struct units_text block_time = units_duration(snapshot->expected_block_time);
    if (greeting->next_line == 0 && has_shares)
        log_info("at %s, expect a share about every %s, and a block about every %s",
                 units_rate(snapshot->rates.now).text,
                 units_duration(snapshot->expected_share_time).text, block_time.text);
    else if (greeting->next_line == 0)
        log_info("at %s, expect a block about every %s", units_rate(snapshot->rates.now).text,
                 block_time.text);
    else if (!snapshot->totals.shares[VERDICT_ACCEPTED])
        reassure(greeting, snapshot, has_shares ? "share" : "block");
    greeting->next_line = greeting->seconds_mined + pause_after(greeting->seconds_mined);
}
