#include "daemon/report/monitoring/metrics.h"

#include "common/memory.h"
#include "common/release.h"
#include "common/text/text.h"

#include <math.h>
#include <string.h>

enum field_type {
    FIELD_FLAG,
    FIELD_UNSIGNED,
    FIELD_COUNT,
    FIELD_REAL,
    FIELD_COUNT_BY_VERDICT,
    FIELD_REAL_BY_VERDICT,
    FIELD_STATE, /* a label, on a sample of 1 */
};

struct metric {
    const char *name; /* a counter if it ends in "_total", else a gauge */
    size_t offset;
    enum field_type type;
    double scale; /* to Prometheus's base units */
    const char *help;
};

/* A field's offset and type. A field of any other type does not compile. */
#define FIELD(owner, field)                                                                        \
    offsetof(struct owner, field),                                                                 \
        _Generic(((struct owner *)0)->field, bool: FIELD_FLAG, unsigned: FIELD_UNSIGNED,           \
                 uint64_t: FIELD_COUNT, double: FIELD_REAL, uint64_t *: FIELD_COUNT_BY_VERDICT,    \
                 double *: FIELD_REAL_BY_VERDICT, const char *: FIELD_STATE)
#define DAEMON(field) FIELD(snapshot, field)
#define DEVICE(field) FIELD(device_snapshot, field)
#define POOL(field) FIELD(pool_snapshot, field)

static const struct metric daemon_metrics[] = {
    {"state", DAEMON(state), 1, "What the daemon is doing."},
    {"healthy", DAEMON(healthy), 1, "Whether some device is usable."},
    {"uptime_seconds", DAEMON(uptime), 1, "Time since the daemon started."},
    {"hashes_per_second", DAEMON(rates.now), 1, "Hashes counted over the last 5 s."},
    {"hashes_total", DAEMON(rates.hashes), 1, "Hashes done."},
    {"shares_total", DAEMON(totals.shares), 1, "Shares, by what became of them."},
    {"blocks_total", DAEMON(totals.blocks), 1, "Blocks accepted, less those orphaned since."},
    {"best_share_difficulty", DAEMON(totals.best_share), 1, "The most that a share reached."},
    {"expected_share_seconds", DAEMON(expected_share_time), 1, "Mean time to a share."},
    {"expected_block_seconds", DAEMON(expected_block_time), 1, "Mean time to a block."},
    {"energy_joules_total", DAEMON(energy_joules), 1, "Energy that the GPUs have used."},
    {"cost_per_day", DAEMON(cost_per_day), 1, "The price of a day at the GPUs' present power."},
    {"log_lines_dropped_total", DAEMON(log_lines_dropped), 1,
     "Lines that the log's reader missed."},
    {"lifetime_hashes_total", DAEMON(lifetime.hashes), 1, "Hashes done over all runs."},
    {"lifetime_energy_joules_total", DAEMON(lifetime.energy_joules), 1,
     "Energy used over all runs."},
    {"lifetime_blocks_total", DAEMON(lifetime.blocks), 1,
     "The same as blocks_total, for all runs."},
};

static const struct metric device_metrics[] = {
    {"state", DEVICE(state), 1, "What the device is doing."},
    {"up", DEVICE(usable), 1, "Whether the device is neither failed nor parked."},
    {"hashes_per_second", DEVICE(rates.now), 1, "Hashes counted over the last 5 s."},
    {"hashes_total", DEVICE(rates.hashes), 1, "Hashes done."},
    {"shares_total", DEVICE(totals.shares), 1, "Shares, by what became of them."},
    {"hits_total", DEVICE(hits), 1, "Results that proved right, shares or not."},
    {"hardware_errors_total", DEVICE(hardware_errors), 1, "Results that proved wrong."},
    {"restarts_total", DEVICE(restarts), 1, "Restarts of the worker process."},
    {"duty_ratio", DEVICE(duty), 0.01, "The part of the time that the device may mine."},
    {"temperature_celsius", DEVICE(sensors.temperature), 1, "Core temperature."},
    {"power_watts", DEVICE(sensors.power), 1, "Power draw."},
    {"energy_joules_total", DEVICE(energy_joules), 1, "Energy used."},
    {"core_clock_hertz", DEVICE(sensors.core_clock), 1e6, "Core clock."},
    {"memory_clock_hertz", DEVICE(sensors.memory_clock), 1e6, "Memory clock."},
    {"fan_ratio", DEVICE(sensors.fan), 0.01, "Fan speed, as a part of its maximum."},
    {"joules_per_hash", DEVICE(joules_per_gigahash), 1e-9, "Energy that one hash takes."},
};

static const struct metric pool_metrics[] = {
    {"state", POOL(state), 1, "The state of the connection."},
    {"up", POOL(up), 1, "Whether the pool has given a job and is not down."},
    {"active", POOL(active), 1, "Whether the pool is being mined."},
    {"difficulty", POOL(difficulty), 1, "The share difficulty that the pool asks for."},
    {"mining_difficulty", POOL(mining_difficulty), 1, "Higher while shares would come too fast."},
    {"network_difficulty", POOL(network_difficulty), 1, "The difficulty of a block."},
    {"latency_seconds", POOL(latency), 1, "Time from a share to its reply, smoothed."},
    {"job_age_seconds", POOL(job_age), 1, "Time since the latest job."},
    {"jobs_total", POOL(jobs), 1, "Jobs received."},
    {"connections_total", POOL(connections), 1, "Connections to the pool."},
    {"failures_total", POOL(failures), 1, "Connections that failed or were lost."},
    {"hashes_total", POOL(hashes), 1, "Hashes done for the pool."},
    {"shares_total", POOL(totals.shares), 1, "Shares, by what became of them."},
    {"share_difficulty_total", POOL(totals.difficulty), 1, "The summed difficulty of shares."},
    {"pending_shares", POOL(pending), 1, "Shares that await a verdict."},
    {"blocks_total", POOL(totals.blocks), 1, "Blocks accepted, less those orphaned since."},
};

/* The things that one table describes: an array of `count` structs of `size` bytes. */
struct subjects {
    const char *prefix;
    const char *label; /* names a subject by its text at `name_offset`; NULL for the daemon */
    const void *first;
    size_t count, size, name_offset;
};

struct label {
    const char *name, *value;
};

static void write_label(FILE *out, char opener, const struct label *label)
{
    /* Sanitising also takes care of the line feed, the third character that needs escaping. */
    char clean[256];
    fprintf(out, "%c%s=\"", opener, label->name);
    for (const char *at = text_copy(clean, sizeof clean, label->value); *at; at++) {
        if (*at == '"' || *at == '\\')
            putc_unlocked('\\', out);
        putc_unlocked(*at, out);
    }
    putc_unlocked('"', out);
}

/* Skips the labels that have no name. */
static void write_sample(FILE *out, const char *name, const struct label *labels, size_t count,
                         double value)
{
    if (!isfinite(value))
        return;
    fputs(name, out);
    bool opened = false;
    for (size_t i = 0; i < count; i++) {
        if (labels[i].name) {
            write_label(out, opened ? ',' : '{', &labels[i]);
            opened = true;
        }
    }
    fprintf(out, "%s %.15g\n", opened ? "}" : "", value);
}

/* A total of blocks falls when one is orphaned. A counter must not, and a gauge's name must not end
 * in "_total". */
static void write_heading(FILE *out, const char *name, const char *help)
{
    const char *type = strstr(name, "_blocks_total") ? "untyped"
                       : strstr(name, "_total")      ? "counter"
                                                     : "gauge";
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static double read_number(enum field_type type, const void *field, size_t index)
{
    switch (type) {
    case FIELD_FLAG:
        return *(const bool *)field;
    case FIELD_UNSIGNED:
        return *(const unsigned *)field;
    case FIELD_COUNT:
    case FIELD_COUNT_BY_VERDICT:
        return (double)((const uint64_t *)field)[index];
    case FIELD_REAL:
    case FIELD_REAL_BY_VERDICT:
        return ((const double *)field)[index];
    case FIELD_STATE:
        break;
    }
    return 1;
}

static void write_field(FILE *out, const char *name, const struct metric *metric,
                        struct label subject, const void *field)
{
    bool by_verdict =
        metric->type == FIELD_COUNT_BY_VERDICT || metric->type == FIELD_REAL_BY_VERDICT;
    for (enum verdict i = 0; i < (by_verdict ? VERDICTS : 1); i++) {
        struct label labels[2] = {subject};
        if (by_verdict)
            labels[1] = (struct label){"verdict", verdict_name(i)};
        else if (metric->type == FIELD_STATE)
            labels[1] = (struct label){"state", *(const char *const *)field};
        write_sample(out, name, labels, COUNT_OF(labels),
                     metric->scale * read_number(metric->type, field, i));
    }
}

static void write_table(FILE *out, const struct metric *metrics, size_t count,
                        struct subjects subjects)
{
    for (const struct metric *metric = metrics; metric < metrics + count; metric++) {
        char name[64];
        snprintf(name, sizeof name, "%s_%s", subjects.prefix, metric->name);
        write_heading(out, name, metric->help);
        for (size_t i = 0; i < subjects.count; i++) {
            const char *subject = (const char *)subjects.first + i * subjects.size;
            struct label label = {subjects.label, subject + subjects.name_offset};
            write_field(out, name, metric, label, subject + metric->offset);
        }
    }
}

static void write_descriptions(FILE *out, const struct snapshot *snapshot)
{
    const char *name = "hashwarp_build_info";
    write_heading(out, name, "The version, and the CUDA toolkit that built it.");
    const struct label build[] = {{"version", HASHWARP_VERSION}, {"cuda", HASHWARP_TOOLKIT}};
    write_sample(out, name, build, COUNT_OF(build), 1);

    name = "hashwarp_device_info";
    write_heading(out, name, "What the device is.");
    for (size_t i = 0; i < snapshot->device_count; i++) {
        const struct device_snapshot *device = &snapshot->devices[i];
        const struct label labels[] = {
            {"device", device->id}, {"kind", device->kind},       {"name", device->name},
            {"uuid", device->uuid}, {"variant", device->variant},
        };
        write_sample(out, name, labels, COUNT_OF(labels), 1);
    }
}

static void write_payouts(FILE *out, const struct snapshot *snapshot)
{
    const char *name = "hashwarp_pool_payout_ratio";
    write_heading(out, name, "The part of a block's reward that a solo pool's job pays the user.");
    for (size_t i = 0; i < snapshot->pool_count; i++) {
        const struct payout *payout = &snapshot->pools[i].payout;
        if (payout->decoded && payout->is_solo && *payout->address && payout->reward > 0)
            write_sample(out, name, &(struct label){"pool", snapshot->pools[i].name}, 1,
                         (double)payout->paid / (double)payout->reward);
    }
    name = "hashwarp_pool_payout_warning";
    write_heading(out, name, "Whether a solo pool pays under 90%, or that cannot be checked.");
    for (size_t i = 0; i < snapshot->pool_count; i++) {
        const struct pool_snapshot *pool = &snapshot->pools[i];
        bool is_short = pool->payout.problem == PAYOUT_SHORT;
        write_sample(out, name, (struct label[]){{"pool", pool->name}, {"kind", "short"}}, 2,
                     is_short);
        write_sample(out, name, (struct label[]){{"pool", pool->name}, {"kind", "unchecked"}}, 2,
                     pool->payout.problem && !is_short);
    }
}

static void write_block_states(FILE *out, const struct snapshot *snapshot)
{
    const char *name = "hashwarp_found_blocks";
    write_heading(out, name, "The blocks found over all runs, by their present state.");
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        write_sample(out, name, &(struct label){"state", block_state_name(state)}, 1,
                     (double)snapshot->tallies.by_state[state]);
}

/* Only its genesis block tells one unknown chain from another, so that stands for its name. */
static void write_earning(FILE *out, const char *name, const struct chain_identity *identity,
                          const char *state, uint64_t value)
{
    const struct chain *chain = identity->chain;
    bool has_name = chain != &chain_unknown || !*identity->genesis;
    const struct label labels[] = {{"chain", has_name ? chain->name : identity->genesis},
                                   {"coin", chain->coin},
                                   {"network", identity->network},
                                   {state ? "state" : NULL, state}};
    write_sample(out, name, labels, COUNT_OF(labels), (double)value);
}

static void write_earnings(FILE *out, const struct tallies *tallies)
{
    const char *name = "hashwarp_earned_blocks";
    write_heading(out, name, "The accepted and confirmed blocks of each network, over all runs.");
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->networks[i];
        write_earning(out, name, &tally->identity, NULL, tally_good(tally));
    }
    name = "hashwarp_earned_units";
    write_heading(out, name, "Their rewards in the coin's smallest unit, confirmed or maturing.");
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->networks[i];
        write_earning(out, name, &tally->identity, "confirmed", tally->units[BLOCK_CONFIRMED]);
        write_earning(out, name, &tally->identity, "maturing", tally->units[BLOCK_ACCEPTED]);
    }
}

/* Problems that have no subject can be alike in all three labels, and are then one sample. */
static void write_problem(FILE *out, const char *name, const struct problem_list *list,
                          const struct problem *problem)
{
    unsigned alike = 0;
    for (const struct problem *other = list->items; other < list->items + list->count; other++) {
        if (other->kind != problem->kind || other->severity != problem->severity ||
            strcmp(other->subject, problem->subject) != 0)
            continue;
        if (other < problem)
            return;
        alike++;
    }
    const struct label labels[] = {{"kind", problem->kind->name},
                                   {"subject", problem->subject},
                                   {"severity", severity_name(problem->severity)}};
    write_sample(out, name, labels, COUNT_OF(labels), alike);
}

static void write_problems(FILE *out, const struct problem_list *list)
{
    const char *name = "hashwarp_problem";
    write_heading(out, name, "Each problem that stands. Status tells its cause and what to do.");
    unsigned counts[SEVERITIES] = {0};
    for (size_t i = 0; i < list->count; i++) {
        write_problem(out, name, list, &list->items[i]);
        counts[list->items[i].severity]++;
    }
    name = "hashwarp_problems";
    write_heading(out, name, "How many problems stand, by severity.");
    for (enum severity severity = 0; severity < SEVERITIES; severity++)
        write_sample(out, name, &(struct label){"severity", severity_name(severity)}, 1,
                     counts[severity]);
    name = "hashwarp_block_lost";
    write_heading(out, name, "Whether a block was rejected or orphaned within a day.");
    write_sample(out, name, NULL, 0, problems_latest(list, "block_lost") != NULL);
}

void metrics_write(FILE *out, const struct snapshot *snapshot)
{
    write_descriptions(out, snapshot);
    write_table(out, daemon_metrics, COUNT_OF(daemon_metrics),
                (struct subjects){.prefix = "hashwarp", .first = snapshot, .count = 1});
    write_table(out, device_metrics, COUNT_OF(device_metrics),
                (struct subjects){"hashwarp_device", "device", snapshot->devices,
                                  snapshot->device_count, sizeof *snapshot->devices,
                                  offsetof(struct device_snapshot, id)});
    write_table(out, pool_metrics, COUNT_OF(pool_metrics),
                (struct subjects){"hashwarp_pool", "pool", snapshot->pools, snapshot->pool_count,
                                  sizeof *snapshot->pools, offsetof(struct pool_snapshot, name)});
    write_problems(out, &snapshot->problems);
    write_payouts(out, snapshot);
    write_block_states(out, snapshot);
    write_earnings(out, &snapshot->tallies);
}
