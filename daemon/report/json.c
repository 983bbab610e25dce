#include "daemon/report/json.h"

#include "common/release.h"
#include "common/text/text.h"

#include <math.h>

/* jansson has no value for NAN or for bad UTF-8, and would leave the field out. */
static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static void put_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, number(value));
}

static void put_text(json_t *object, const char *key, const char *text)
{
    char clean[ERROR_SIZE];
    json_object_set_new(object, key, json_string(text_copy(clean, sizeof clean, text ? text : "")));
}

static void put_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer(count > INT64_MAX ? INT64_MAX : (int64_t)count));
}

static void put_count_if(json_t *object, const char *key, bool known, uint64_t count)
{
    if (known)
        put_count(object, key, count);
    else
        json_object_set_new(object, key, json_null());
}

static void put_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

/* Returns `child`, which `object` now owns. */
static json_t *put_child(json_t *object, const char *key, json_t *child)
{
    return json_object_set_new(object, key, child) == 0 ? child : NULL;
}

static json_t *append_object(json_t *array)
{
    json_t *object = json_object();
    return json_array_append_new(array, object) == 0 ? object : NULL;
}

static void put_rates(json_t *object, const struct rates *rates)
{
    put_number(object, "hashrate", rates->now);
    put_number(object, "hashrate_1m", rates->minute);
    put_number(object, "hashrate_5m", rates->five_minutes);
    put_number(object, "hashrate_15m", rates->fifteen_minutes);
    put_number(object, "hashes", rates->hashes);
}

/* `pending` is NULL where it is not counted. */
static void put_totals(json_t *object, const struct share_totals *totals, const uint64_t *pending)
{
    json_t *shares = put_child(object, "shares", json_object());
    json_t *difficulty = put_child(object, "share_difficulty", json_object());
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
        put_count(shares, verdict_name(verdict), totals->shares[verdict]);
        put_number(difficulty, verdict_name(verdict), totals->difficulty[verdict]);
    }
    if (pending)
        put_count(shares, "pending", *pending);
    put_count(object, "blocks", totals->blocks);
    put_number(object, "best_share", totals->best_share);
    put_number(object, "last_accepted", totals->last_accepted > 0 ? totals->last_accepted : NAN);
}

static void put_lifetime(json_t *object, const struct lifetime *lifetime)
{
    put_number(object, "seconds", lifetime->seconds);
    put_number(object, "hashes", lifetime->hashes);
    put_number(object, "energy_joules", lifetime->energy_joules);
    put_count(object, "accepted", lifetime->accepted);
    put_count(object, "rejected", lifetime->rejected);
    put_count(object, "stale", lifetime->stale);
    put_count(object, "blocks", lifetime->blocks);
    put_number(object, "best_share", lifetime->best_share);
}

static void put_device(json_t *object, const struct device_snapshot *device)
{
    put_text(object, "id", device->id);
    put_text(object, "name", device->name);
    put_text(object, "kind", device->kind);
    put_count_if(object, "index", device->index >= 0, (uint64_t)device->index);
    put_text(object, "uuid", device->uuid);
    put_text(object, "variant", device->variant);
    put_text(object, "state", device->state);
    put_flag(object, "usable", device->usable);
    put_text(object, "reason", device->reason);
    put_number(object, "paused_until", device->paused_until);
    put_count(object, "pid", (uint64_t)device->pid);
    put_count(object, "duty", device->duty);
    put_rates(object, &device->rates);
    put_totals(object, &device->totals, NULL);
    put_count(object, "hits", device->hits);
    put_count(object, "hardware_errors", device->hardware_errors);
    put_count(object, "restarts", device->restarts);
    put_number(object, "temperature", device->sensors.temperature);
    put_number(object, "power", device->sensors.power);
    put_number(object, "energy_joules", device->energy_joules);
    put_number(object, "core_clock", device->sensors.core_clock);
    put_number(object, "memory_clock", device->sensors.memory_clock);
    put_number(object, "fan", device->sensors.fan);
    put_number(object, "joules_per_gigahash", device->joules_per_gigahash);
    put_number(object, "switch_time", device->switch_time);
}

static void put_payout(json_t *object, const struct payout *payout)
{
    put_flag(object, "decoded", payout->decoded);
    put_count_if(object, "height", payout->decoded && payout->has_height, payout->height);
    put_count_if(object, "reward", payout->decoded, payout->reward);
    put_text(object, "address", payout->address);
    put_count_if(object, "paid", payout->decoded, payout->paid);
    put_count_if(object, "required", payout->decoded, payout->required);
    put_flag(object, "is_solo", payout->is_solo);
    put_flag(object, "is_short", payout->problem == PAYOUT_SHORT);
    put_text(object, "warning", payout_warning(payout).message);
}

/* Only a node tells its chain. */
static void put_chain(json_t *object, const struct pool_snapshot *pool)
{
    const struct chain *chain = pool->node.identity.chain;
    json_t *fields = json_pack("{sn sn sn sn sn sn}", "chain", "chain_title", "network", "coin",
                               "reward_text", "checked");
    if (chain) {
        put_text(fields, "chain", chain->name);
        put_text(fields, "chain_title", chain->title);
        put_text(fields, "network", pool->node.identity.network);
        put_text(fields, "coin", chain->coin);
        put_text(fields, "reward_text", chain_amount(&pool->node.identity, pool->payout.paid).text);
        put_flag(fields, "checked", pool->node.is_checked);
    }
    json_object_update_new(object, fields);
}

static void put_pace(json_t *object, const struct pool_snapshot *pool,
                     struct retarget_forecast forecast)
{
    bool is_known = pool->up && pool->node.identity.chain;
    put_number(object, "block_interval", is_known ? pool->node.block_interval : NAN);
    put_number(object, "rest_until", is_known ? pool->node.rest_until : NAN);
    put_child(object, "difficulty_forecast",
              forecast.seconds > 0 ? json_pack("{sf sf}", "difficulty", forecast.difficulty,
                                               "seconds", forecast.seconds)
                                   : json_null());
}

static void put_pool(json_t *object, const struct pool_snapshot *pool,
                     const struct forecast *forecast)
{
    put_text(object, "name", pool->name);
    put_text(object, "url", pool->url);
    put_text(object, "user", pool->user);
    put_text(object, "protocol", pool->protocol);
    put_text(object, "state", pool->state);
    put_flag(object, "active", pool->active);
    put_flag(object, "up", pool->up);
    put_text(object, "reason", pool->reason);
    put_text(object, "last_reject", pool->last_reject);
    put_count(object, "weight", pool->weight);
    put_number(object, "difficulty", pool->difficulty);
    put_number(object, "mining_difficulty", pool->mining_difficulty);
    put_number(object, "network_difficulty", pool->network_difficulty);
    put_count(object, "version_mask", pool->version_mask);
    put_number(object, "latency", pool->latency);
    put_number(object, "job_age", pool->job_age);
    put_count(object, "jobs", pool->jobs);
    put_count(object, "connections", pool->connections);
    put_count(object, "failures", pool->failures);
    put_number(object, "hashes", pool->hashes);
    put_totals(object, &pool->totals, &pool->pending);
    put_payout(put_child(object, "payout", json_object()), &pool->payout);
    put_chain(object, pool);
    put_number(object, "coins_per_day", forecast->coins_per_day);
    put_number(object, "cost_per_block", forecast->cost_per_block);
    put_pace(object, pool, forecast->retarget);
}

static void put_blocks(json_t *object, const struct snapshot *snapshot)
{
    json_t *states = put_child(object, "block_states", json_object());
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        put_count(states, block_state_name(state), snapshot->tallies.by_state[state]);
    put_child(object, "totals", tallies_json(&snapshot->tallies));
    const struct problem *lost = problems_latest(&snapshot->problems, "block_lost");
    struct error warning = {""};
    if (lost)
        error_format(&warning, "block %s was lost: %s; see \"hashwarp blocks\"", lost->subject,
                     lost->cause.message);
    put_text(object, "block_warning", warning.message);
    json_t *list = put_child(object, "found_blocks", json_array());
    for (size_t i = 0; i < snapshot->block_count; i++)
        json_array_append_new(list, found_block_json(&snapshot->blocks[i]));
}

static void put_share(json_t *object, const struct recent_share *share)
{
    put_number(object, "time", share->time);
    put_number(object, "difficulty", share->difficulty);
    put_text(object, "verdict", verdict_name(share->verdict));
    put_flag(object, "is_block", share->is_block);
    put_text(object, "pool", share->pool);
    put_text(object, "device", share->device);
}

static void put_event(json_t *object, const struct log_event *event)
{
    put_number(object, "time", event->time);
    put_text(object, "level", config_log_levels[event->level]);
    put_text(object, "kind", event->kind);
    put_text(object, "text", event->text);
}

static void put_warning(json_t *object, const struct warning *warning)
{
    put_number(object, "time", warning->time);
    put_text(object, "kind", event_types[warning->kind].name);
    put_text(object, "text", warning->text.message);
}

static void put_problem(json_t *object, const struct problem *problem)
{
    put_text(object, "kind", problem->kind->name);
    json_object_set_new(object, "subject",
                        *problem->subject ? json_string(problem->subject) : json_null());
    put_text(object, "severity", severity_name(problem->severity));
    put_number(object, "since", problem->since);
    put_text(object, "title", problem->title);
    put_text(object, "cause", problem->cause.message);
    put_text(object, "advice", problem->advice.message);
}

json_t *status_problems_to_json(const struct problem_list *problems)
{
    json_t *list = json_array();
    for (size_t i = 0; i < problems->count; i++)
        put_problem(append_object(list), &problems->items[i]);
    return list;
}

static void put_webhook(json_t *object, const struct webhook_snapshot *webhook, size_t index)
{
    json_object_set_new(object, "name", json_sprintf("webhook %zu", index + 1));
    put_count(object, "waiting", webhook->waiting);
    put_count(object, "delivered", webhook->delivered);
    put_count(object, "dropped", webhook->dropped);
    put_number(object, "last_delivery", webhook->last_delivery);
    put_text(object, "error", webhook->error);
}

json_t *status_to_json(const struct snapshot *snapshot)
{
    json_t *root = json_object();
    put_count(root, "format", STATUS_FORMAT);
    put_text(root, "version", HASHWARP_VERSION);
    put_text(root, "state", snapshot->state);
    put_flag(root, "healthy", snapshot->healthy);
    put_child(root, "problems", status_problems_to_json(&snapshot->problems));
    put_text(root, "strategy", snapshot->strategy);
    put_count(root, "pid", (uint64_t)snapshot->pid);
    put_number(root, "time", snapshot->time);
    put_number(root, "uptime", snapshot->uptime);
    put_rates(root, &snapshot->rates);
    put_number(root, "steady_hashrate", snapshot->steady_rate);
    put_number(root, "best_hash", snapshot->best_hash);
    put_totals(root, &snapshot->totals, &snapshot->pending);
    put_count(root, "hardware_errors", snapshot->hardware_errors);
    put_count(root, "log_lines_dropped", snapshot->log_lines_dropped);
    put_number(root, "share_rate_limit", snapshot->share_rate_limit);
    put_number(root, "expected_share_time", snapshot->expected_share_time);
    put_number(root, "expected_block_time", snapshot->expected_block_time);
    put_number(root, "power", snapshot->power);
    put_number(root, "energy_joules", snapshot->energy_joules);
    put_number(root, "electricity_price", snapshot->electricity_price);
    put_number(root, "cost_per_day", snapshot->cost_per_day);
    put_lifetime(put_child(root, "lifetime", json_object()), &snapshot->lifetime);
    put_text(root, "state_dir", snapshot->state_dir);
    put_blocks(root, snapshot);

    json_t *list = put_child(root, "pools", json_array());
    for (size_t i = 0; i < snapshot->pool_count; i++)
        put_pool(append_object(list), &snapshot->pools[i], &snapshot->forecasts[i]);
    list = put_child(root, "devices", json_array());
    for (size_t i = 0; i < snapshot->device_count; i++)
        put_device(append_object(list), &snapshot->devices[i]);
    list = put_child(root, "warnings", json_array());
    for (size_t i = 0; i < snapshot->warning_count; i++)
        put_warning(append_object(list), &snapshot->warnings[i]);
    list = put_child(root, "notify", json_array());
    for (size_t i = 0; i < snapshot->webhook_count; i++)
        put_webhook(append_object(list), &snapshot->webhooks[i], i);
    list = put_child(root, "recent_shares", json_array());
    for (size_t i = 0; i < snapshot->share_count; i++)
        put_share(append_object(list), &snapshot->shares[i]);
    list = put_child(root, "events", json_array());
    for (size_t i = 0; i < snapshot->event_count; i++)
        put_event(append_object(list), &snapshot->events[i]);
    list = put_child(root, "history", json_array());
    for (size_t i = 0; i < snapshot->history_count; i++)
        json_array_append_new(list, number(round(snapshot->history[i])));
    return root;
}

json_t *status_device_to_json(const struct device_snapshot *device)
{
    json_t *object = json_object();
    put_device(object, device);
    return object;
}
