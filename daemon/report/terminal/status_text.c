#include "daemon/report/terminal/status_text.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/base/log.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double status_text_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *status_text_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void status_text_line(const struct text_sink *sink, enum tone tone, const char *format, ...)
{
    char raw[2 * ERROR_SIZE], line[sizeof raw];
    FORMAT_ARGUMENTS(raw, format);
    sink->line(sink->context, tone, text_copy(line, sizeof line, raw));
}

static void print_line(void *context, enum tone tone, const char *text)
{
    static const char *const colours[] = {"0", "1", "32", "33", "31"};
    (void)context;
    if (log_wants_colour(STDOUT_FILENO))
        printf("\033[%sm%s\033[0m\n", colours[tone], text);
    else
        puts(text);
}

struct text_sink status_text_on_output(void)
{
    return (struct text_sink){NULL, print_line};
}

static enum tone tone_of(const char *word)
{
    static const struct {
        const char *word;
        enum tone tone;
    } tones[] = {
        {"mining", TONE_GOOD},        {"paused", TONE_WARNING}, {"hot", TONE_WARNING},
        {"waiting", TONE_WARNING},    {"stale", TONE_WARNING},  {"warning", TONE_WARNING},
        {"failed", TONE_BAD},         {"parked", TONE_BAD},     {"down", TONE_BAD},
        {"rejected", TONE_BAD},       {"error", TONE_BAD},      {"orphaned", TONE_BAD},
        {"unanswered", TONE_WARNING}, {"confirmed", TONE_GOOD},
    };
    for (size_t i = 0; i < COUNT_OF(tones); i++)
        if (strcmp(word, tones[i].word) == 0)
            return tones[i].tone;
    return TONE_PLAIN;
}

struct cell {
    char text[128];
};

/* Pads or cuts the text to `width` characters, which printf would count in bytes. */
static struct cell fit(const char *text, size_t width)
{
    struct cell cell = {""};
    size_t size = 0, characters = 0;
    for (; text[size] && size < sizeof cell.text - width - 1; size++) {
        bool begins_character = (text[size] & 0xc0) != 0x80;
        if (begins_character && characters == width)
            break;
        characters += begins_character;
    }
    memset(mempcpy(cell.text, text, size), ' ', width - characters);
    return cell;
}

static struct units_text measured(const json_t *object, const char *key, int decimals,
                                  const char *unit)
{
    struct units_text out = {"-"};
    double value = status_text_number(object, key);
    if (isfinite(value))
        snprintf(out.text, sizeof out.text, "%.*f%s", decimals, value, unit);
    return out;
}

static struct units_text time_of(const json_t *object, const char *key, bool has_date)
{
    struct units_text out = {"--:--:--"};
    double seconds = status_text_number(object, key);
    time_t when = seconds > 0 && seconds < 1e11 ? (time_t)seconds : 0;
    struct tm local;
    strftime(out.text, sizeof out.text, has_date ? "%F %T" : "%T", localtime_r(&when, &local));
    return out;
}

static void show_problem(const struct text_sink *sink, const json_t *problem)
{
    const char *severity = status_text_text(problem, "severity");
    enum tone tone = tone_of(severity);
    bool is_old = (double)time(NULL) - status_text_number(problem, "since") > 12 * 3600;
    status_text_line(sink, tone, "%s: %s (since %s)", severity, status_text_text(problem, "title"),
                     time_of(problem, "since", is_old).text);
    status_text_line(sink, tone, "  %s", status_text_text(problem, "cause"));
    status_text_line(sink, TONE_PLAIN, "  %s", status_text_text(problem, "advice"));
}

/* Money and coins have two decimals, unless that would hide a small amount. */
static struct units_text quantity(double value)
{
    struct units_text out;
    snprintf(out.text, sizeof out.text, value >= 0.1 && value < 1e9 ? "%.2f" : "%.3g", value);
    return out;
}

static void show_energy(const struct text_sink *sink, const json_t *status)
{
    double joules = status_text_number(status, "energy_joules");
    double cost = status_text_number(status, "cost_per_day");
    if (isfinite(joules))
        status_text_line(sink, TONE_PLAIN, "energy:   %s now, %s kWh in this run%s%s",
                         measured(status, "power", 0, " W").text, quantity(joules / 3.6e6).text,
                         isfinite(cost) ? "; a day costs " : "",
                         isfinite(cost) ? quantity(cost).text : "");
}

void status_text_overview(const struct text_sink *sink, const json_t *status)
{
    const json_t *shares = json_object_get(status, "shares");
    const char *state = status_text_text(status, "state");
    const json_t *problems = json_object_get(status, "problems"), *problem;
    enum tone gravest = tone_of(status_text_text(json_array_get(problems, 0), "severity"));
    status_text_line(sink, gravest > tone_of(state) ? gravest : tone_of(state),
                     "%s at %s (1 min %s, 15 min %s), up %s", state,
                     units_rate(status_text_number(status, "hashrate")).text,
                     units_rate(status_text_number(status, "hashrate_1m")).text,
                     units_rate(status_text_number(status, "hashrate_15m")).text,
                     units_duration(status_text_number(status, "uptime")).text);
    status_text_line(sink, TONE_PLAIN,
                     "shares:   %.0f accepted, %.0f rejected, %.0f stale; best %s; blocks %.0f",
                     status_text_number(shares, "accepted"), status_text_number(shares, "rejected"),
                     status_text_number(shares, "stale"),
                     units_difficulty(status_text_number(status, "best_hash")).text,
                     status_text_number(status, "blocks"));
    if (status_text_number(shares, "unanswered") + status_text_number(shares, "withheld") > 0)
        status_text_line(sink, TONE_PLAIN, "          %.0f unanswered, %.0f withheld, %.0f pending",
                         status_text_number(shares, "unanswered"),
                         status_text_number(shares, "withheld"),
                         status_text_number(shares, "pending"));
    if (isfinite(status_text_number(status, "expected_share_time")))
        status_text_line(sink, TONE_PLAIN, "expected: a share in %s, a block in %s",
                         units_duration(status_text_number(status, "expected_share_time")).text,
                         units_duration(status_text_number(status, "expected_block_time")).text);
    else
        status_text_line(sink, TONE_PLAIN, "expected: no share or block while nothing is hashed");
    show_energy(sink, status);
    size_t i;
    json_array_foreach (problems, i, problem)
        show_problem(sink, problem);
}

#define DEVICE_COLUMNS "%-6s %s %-8s %11s %5s %6s %6s %6s"

void status_text_devices(const struct text_sink *sink, const json_t *status)
{
    status_text_line(sink, TONE_HEADING, DEVICE_COLUMNS, "DEVICE", fit("NAME", 24).text, "STATE",
                     "RATE", "TEMP", "POWER", "J/GH", "ERRORS");
    size_t i;
    const json_t *device;
    json_array_foreach (json_object_get(status, "devices"), i, device) {
        const char *state = status_text_text(device, "state");
        status_text_line(sink, tone_of(state), DEVICE_COLUMNS, status_text_text(device, "id"),
                         fit(status_text_text(device, "name"), 24).text, state,
                         units_rate(status_text_number(device, "hashrate")).text,
                         measured(device, "temperature", 0, " C").text,
                         measured(device, "power", 0, " W").text,
                         measured(device, "joules_per_gigahash", 1, "").text,
                         measured(device, "hardware_errors", 0, "").text);
        if (strcmp(state, "paused") == 0 && *status_text_text(device, "reason"))
            status_text_line(sink, tone_of(state), "  %s", status_text_text(device, "reason"));
    }
}

/* Each run of devices with the same variant gets one line. */
void status_text_variants(const struct text_sink *sink, const json_t *status)
{
    const json_t *devices = json_object_get(status, "devices"), *device, *first = NULL;
    size_t i;
    json_array_foreach (devices, i, device) {
        const char *variant = status_text_text(device, "variant");
        first = first ? first : device;
        if (strcmp(variant, status_text_text(json_array_get(devices, i + 1), "variant")) == 0)
            continue;
        if (*variant)
            status_text_line(sink, TONE_PLAIN, "kernel: %s on %s%s%s", variant,
                             status_text_text(first, "id"), first == device ? "" : " to ",
                             first == device ? "" : status_text_text(device, "id"));
        first = NULL;
    }
}

static void describe_job(const struct text_sink *sink, const json_t *pool)
{
    const json_t *payout = json_object_get(pool, "payout");
    double reward = status_text_number(payout, "reward"), paid = status_text_number(payout, "paid");
    if (*status_text_text(pool, "chain"))
        status_text_line(
            sink, TONE_PLAIN, "  %s %s, height %s, %s to %s", status_text_text(pool, "chain_title"),
            status_text_text(pool, "network"), measured(payout, "height", 0, "").text,
            status_text_text(pool, "reward_text"), status_text_text(payout, "address"));
    else if (*status_text_text(payout, "address") && reward > 0)
        status_text_line(sink, TONE_PLAIN, "  height %s, reward %.9g, %.4g%% to %s",
                         measured(payout, "height", 0, "").text, reward / 1e8, 100 * paid / reward,
                         status_text_text(payout, "address"));
    else if (isfinite(reward))
        status_text_line(sink, TONE_PLAIN, "  height %s, reward %.9g",
                         measured(payout, "height", 0, "").text, reward / 1e8);
    if (json_is_false(json_object_get(pool, "checked")))
        status_text_line(sink, TONE_PLAIN, "  unchecked: the node has judged no proposal");
    if (status_text_number(pool, "mining_difficulty") > status_text_number(pool, "difficulty"))
        status_text_line(sink, TONE_PLAIN,
                         "  mining to difficulty %s, as shares would come too fast",
                         units_difficulty(status_text_number(pool, "mining_difficulty")).text);
}

/* A pool that shares its blocks' rewards has no forecast to show. */
static void describe_forecast(const struct text_sink *sink, const json_t *pool)
{
    double coins = status_text_number(pool, "coins_per_day");
    double cost = status_text_number(pool, "cost_per_block");
    const char *coin = strchrnul(status_text_text(pool, "reward_text"), ' ');
    bool is_solo = json_is_true(json_object_get(json_object_get(pool, "payout"), "is_solo"));
    struct error text = {""};
    if (isfinite(coins))
        error_format(&text, "%s%s a day", quantity(coins).text, coin);
    if (isfinite(cost) && (is_solo || isfinite(coins)))
        error_format(&text, "%s%sa block costs %s", text.message, *text.message ? "; " : "",
                     quantity(cost).text);
    if (*text.message)
        status_text_line(sink, TONE_PLAIN, "  expected with all devices: %s", text.message);
}

#define POOL_COLUMNS "%s %-10s %10s %8s %9s %8s"

void status_text_pools(const struct text_sink *sink, const json_t *status)
{
    status_text_line(sink, TONE_HEADING, POOL_COLUMNS, fit("POOL", 29).text, "STATE", "DIFFICULTY",
                     "LATENCY", "ACCEPTED", "REJECTED");
    size_t i;
    const json_t *pool;
    json_array_foreach (json_object_get(status, "pools"), i, pool) {
        const json_t *shares = json_object_get(pool, "shares");
        const char *state = status_text_text(pool, "state");
        status_text_line(
            sink, tone_of(state), POOL_COLUMNS, fit(status_text_text(pool, "name"), 29).text, state,
            units_difficulty(status_text_number(pool, "difficulty")).text,
            units_duration(status_text_number(pool, "latency")).text,
            measured(shares, "accepted", 0, "").text, measured(shares, "rejected", 0, "").text);
        if (json_is_true(json_object_get(pool, "active")) ||
            (json_is_true(json_object_get(pool, "up")) && *status_text_text(pool, "chain")))
            describe_job(sink, pool);
        describe_forecast(sink, pool);
        if (status_text_number(shares, "rejected") > 0)
            status_text_line(sink, TONE_PLAIN, "  last refusal: %s",
                             status_text_text(pool, "last_reject"));
    }
}

void status_text_webhooks(const struct text_sink *sink, const json_t *status)
{
    size_t i;
    const json_t *webhook;
    json_array_foreach (json_object_get(status, "notify"), i, webhook) {
        double age =
            status_text_number(status, "time") - status_text_number(webhook, "last_delivery");
        struct error last = {""};
        if (isfinite(age))
            error_format(&last, ", the last %s ago", units_duration(fmax(age, 0)).text);
        status_text_line(sink, TONE_PLAIN, "%s: %.0f delivered%s; %.0f waiting, %.0f dropped",
                         status_text_text(webhook, "name"),
                         status_text_number(webhook, "delivered"), last.message,
                         status_text_number(webhook, "waiting"),
                         status_text_number(webhook, "dropped"));
    }
}

#define BLOCK_COLUMNS "%-19s %8s %-10s %5s %23s %s %s"

void status_text_block_heading(const struct text_sink *sink)
{
    status_text_line(sink, TONE_HEADING, BLOCK_COLUMNS, "BLOCK FOUND", "HEIGHT", "STATE", "CONF",
                     "REWARD", fit("SOURCE", 16).text, "HASH");
}

void status_text_block(const struct text_sink *sink, const json_t *block)
{
    const char *state = status_text_text(block, "state");
    const char *reason = status_text_text(block, "reason");
    bool is_waiting = json_is_true(json_object_get(block, "waiting"));
    status_text_line(
        sink, tone_of(state), BLOCK_COLUMNS, time_of(block, "time", true).text,
        measured(block, "height", 0, "").text, state, measured(block, "confirmations", 0, "").text,
        status_text_text(block, "reward_text"), fit(status_text_text(block, "source"), 16).text,
        status_text_text(block, "hash"));
    if (*reason || is_waiting)
        status_text_line(sink, tone_of(state), "  %s%s%s", reason,
                         *reason && is_waiting ? "; " : "",
                         is_waiting ? "kept whole, and waiting to be sent" : "");
}

void status_text_blocks(const struct text_sink *sink, const json_t *list, size_t count)
{
    size_t size = json_array_size(list);
    if (size)
        status_text_block_heading(sink);
    for (size_t i = size > count ? size - count : 0; i < size; i++)
        status_text_block(sink, json_array_get(list, i));
}

/* We do not know when the reward of an unknown coin can be spent. */
void status_text_earnings(const struct text_sink *sink, const json_t *totals)
{
    size_t i;
    const json_t *total;
    json_array_foreach (totals, i, total) {
        double blocks = status_text_number(total, "blocks");
        if (status_text_number(total, "confirmed_units") +
                status_text_number(total, "maturing_units") >
            0)
            status_text_line(sink, TONE_PLAIN, "earned with %.0f block%s: %s %s, %s maturing",
                             blocks, blocks == 1 ? "" : "s",
                             status_text_text(total, "confirmed_text"),
                             *status_text_text(total, "coin") ? "spendable" : "confirmed",
                             status_text_text(total, "maturing_text"));
    }
}

void status_text_shares(const struct text_sink *sink, const json_t *status, size_t count)
{
    const json_t *list = json_object_get(status, "recent_shares"), *share;
    size_t i;
    json_array_foreach (list, i, share)
        if (i + count >= json_array_size(list))
            status_text_line(sink, tone_of(status_text_text(share, "verdict")),
                             "%s %-10s %s of difficulty %s from %s to %s",
                             time_of(share, "time", false).text, status_text_text(share, "verdict"),
                             json_is_true(json_object_get(share, "is_block")) ? "BLOCK" : "share",
                             units_difficulty(status_text_number(share, "difficulty")).text,
                             status_text_text(share, "device"), status_text_text(share, "pool"));
}

void status_text_events(const struct text_sink *sink, const json_t *status, size_t count)
{
    const json_t *list = json_object_get(status, "events"), *event;
    size_t i;
    json_array_foreach (list, i, event)
        if (i + count >= json_array_size(list))
            status_text_line(sink, tone_of(status_text_text(event, "level")), "%s %s",
                             time_of(event, "time", false).text, status_text_text(event, "text"));
}
