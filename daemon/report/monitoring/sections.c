#include "daemon/report/monitoring/sections.h"

#include "common/memory.h"
#include "common/pow/target.h"
#include "common/release.h"

#include <math.h>
#include <string.h>

static bool is_gpu(const struct device_snapshot *device)
{
    return device->index >= 0;
}

static void write_rates(struct record_writer *writer, const struct rates *rates, double uptime)
{
    record_number(writer, "MHS av", 2, rates->hashes / uptime / 1e6);
    record_number(writer, "MHS 5s", 2, rates->now / 1e6);
    record_number(writer, "MHS 1m", 2, rates->minute / 1e6);
    record_number(writer, "MHS 5m", 2, rates->five_minutes / 1e6);
    record_number(writer, "MHS 15m", 2, rates->fifteen_minutes / 1e6);
}

/* cgminer sorts shares by who had the last word. Rejected is whatever the pool refused, also as
 * stale. Stale is whatever the miner gave up on, before it was sent or when no answer came. */
struct sorted {
    double accepted, rejected, stale;
};

static struct sorted sorted_counts(const struct share_totals *totals)
{
    const uint64_t *count = totals->shares;
    return (struct sorted){(double)count[VERDICT_ACCEPTED],
                           (double)(count[VERDICT_REJECTED] + totals->stale_answers),
                           (double)(count[VERDICT_STALE] - totals->stale_answers +
                                    count[VERDICT_UNANSWERED] + count[VERDICT_WITHHELD])};
}

static struct sorted sorted_difficulties(const struct share_totals *totals)
{
    const double *sum = totals->difficulty;
    return (struct sorted){sum[VERDICT_ACCEPTED],
                           sum[VERDICT_REJECTED] + totals->stale_answer_difficulty,
                           sum[VERDICT_STALE] - totals->stale_answer_difficulty +
                               sum[VERDICT_UNANSWERED] + sum[VERDICT_WITHHELD]};
}

static void write_verdicts(struct record_writer *writer, const struct share_totals *totals)
{
    record_number(writer, "Accepted", 0, sorted_counts(totals).accepted);
    record_number(writer, "Rejected", 0, sorted_counts(totals).rejected);
}

static void write_utility(struct record_writer *writer, const struct share_totals *totals,
                          double uptime)
{
    record_number(writer, "Utility", 2, 60 * (double)totals->shares[VERDICT_ACCEPTED] / uptime);
}

static void write_difficulties(struct record_writer *writer, const struct share_totals *totals)
{
    struct sorted sum = sorted_difficulties(totals);
    record_number(writer, "Difficulty Accepted", 8, sum.accepted);
    record_number(writer, "Difficulty Rejected", 8, sum.rejected);
    record_number(writer, "Difficulty Stale", 8, sum.stale);
}

/* These two are parts of the work that was done, and not of the shares that were sent. */
static void write_device_losses(struct record_writer *writer, const struct share_totals *totals,
                                double hashes, uint64_t errors, uint64_t hits)
{
    record_number(writer, "Device Hardware%", 4, 100 * (double)errors / (double)(errors + hits));
    record_number(writer, "Device Rejected%", 4,
                  100 * sorted_difficulties(totals).rejected * TARGET_HASHES_PER_DIFFICULTY /
                      hashes);
}

static void write_pool_losses(struct record_writer *writer, const struct share_totals *totals)
{
    struct sorted sum = sorted_difficulties(totals);
    double all = sum.accepted + sum.rejected + sum.stale;
    record_number(writer, "Pool Rejected%", 4, 100 * sum.rejected / all);
    record_number(writer, "Pool Stale%", 4, 100 * sum.stale / all);
}

static void write_failures(struct record_writer *writer, const struct share_totals *totals,
                           uint64_t discarded, uint64_t failures)
{
    record_count(writer, "Discarded", discarded);
    record_number(writer, "Stale", 0, sorted_counts(totals).stale);
    record_count(writer, "Get Failures", failures);
    record_count(writer, "Remote Failures", totals->shares[VERDICT_UNANSWERED]);
}

void sections_version(struct record_writer *writer, const struct snapshot *snapshot)
{
    (void)snapshot;
    record_open(writer, "VERSION");
    record_text(writer, "Miner", "hashwarp " HASHWARP_VERSION);
    record_text(writer, "CGMiner", HASHWARP_VERSION);
    record_text(writer, "API", "3.7");
    record_close(writer);
}

void sections_config(struct record_writer *writer, const struct snapshot *snapshot)
{
    size_t gpus = 0;
    for (size_t i = 0; i < snapshot->device_count; i++)
        gpus += is_gpu(&snapshot->devices[i]);
    bool is_split = strcmp(snapshot->strategy, "split") == 0;
    record_open(writer, "CONFIG");
    record_count(writer, "GPU Count", gpus);
    record_count(writer, "ASC Count", 0);
    record_count(writer, "PGA Count", 0);
    record_count(writer, "CPU Count", snapshot->device_count - gpus);
    record_count(writer, "Pool Count", snapshot->pool_count);
    record_text(writer, "Strategy", is_split ? "Load Balance" : "Failover");
    record_count(writer, "Log Interval", 5); /* clients build the key "MHS 5s" from this */
    record_text(writer, "Device Code", "GPU CPU ");
    record_text(writer, "OS", "Linux");
    record_text(writer, "Hotplug", "None");
    record_close(writer);
}

void sections_summary(struct record_writer *writer, const struct snapshot *snapshot)
{
    uint64_t hits = 0;
    double last_job = 0;
    for (size_t i = 0; i < snapshot->pool_count; i++)
        last_job = fmax(last_job, snapshot->pools[i].last_job);
    for (size_t i = 0; i < snapshot->device_count; i++)
        hits += snapshot->devices[i].hits;

    const struct share_totals *totals = &snapshot->totals;
    record_open(writer, "SUMMARY");
    record_number(writer, "Elapsed", 0, floor(snapshot->uptime));
    write_rates(writer, &snapshot->rates, snapshot->uptime);
    record_count(writer, "Found Blocks", snapshot->scheduled.blocks);
    record_count(writer, "Getworks", snapshot->jobs);
    write_verdicts(writer, totals);
    record_count(writer, "Hardware Errors", snapshot->hardware_errors);
    write_utility(writer, totals, snapshot->uptime);
    write_failures(writer, totals, snapshot->scheduled.cancelled_works, snapshot->failures);
    record_count(writer, "Local Work", snapshot->scheduled.works);
    record_count(writer, "Network Blocks", snapshot->scheduled.tips);
    record_number(writer, "Total MH", 4, snapshot->rates.hashes / 1e6);
    record_number(writer, "Work Utility", 2,
                  60 * snapshot->rates.hashes / TARGET_HASHES_PER_DIFFICULTY / snapshot->uptime);
    write_difficulties(writer, totals);
    record_number(writer, "Best Share", 0, floor(totals->best_share));
    write_device_losses(writer, totals, snapshot->rates.hashes, snapshot->hardware_errors, hits);
    write_pool_losses(writer, totals);
    record_number(writer, "Last getwork", 0, floor(last_job));
    record_close(writer);
}

/* A backup that is not needed is disconnected, and cgminer still calls it alive. One that has not
 * been tried yet is not vouched for. */
static const char *pool_status(const struct pool_snapshot *pool)
{
    if (pool->failure.cause == FAILURE_SHARES_REFUSED)
        return "Rejecting";
    return pool->failure.cause ? "Dead" : pool->up || pool->jobs ? "Alive" : "Unknown";
}

static void write_pool(struct record_writer *writer, const struct pool_snapshot *pool, size_t index)
{
    bool is_node = strcmp(pool->protocol, "node") == 0;
    /* This tells of the connection, and not of whether the pool is being mined. */
    bool is_connected = !is_node && (pool->up || strcmp(pool->state, "waiting") == 0);
    record_open(writer, NULL);
    record_count(writer, "POOL", index);
    record_text(writer, "URL", pool->url);
    record_text(writer, "Status", pool_status(pool));
    record_count(writer, "Priority", pool->priority);
    record_count(writer, "Quota", pool->weight);
    record_text(writer, "Long Poll", is_node ? "Y" : "N");
    record_count(writer, "Getworks", pool->jobs);
    write_verdicts(writer, &pool->totals);
    write_failures(writer, &pool->totals, pool->cancelled_works, pool->failures);
    record_text(writer, "User", pool->user);
    record_number(writer, "Last Share Time", 0, floor(pool->totals.last_accepted));
    record_number(writer, "Diff1 Shares", 0, pool->hashes / TARGET_HASHES_PER_DIFFICULTY);
    write_difficulties(writer, &pool->totals);
    record_number(writer, "Work Difficulty", 8, pool->mining_difficulty);
    record_flag(writer, "Has Stratum", !is_node);
    record_flag(writer, "Stratum Active", is_connected);
    record_text(writer, "Stratum URL", is_connected ? pool->host : "");
    record_number(writer, "Stratum Difficulty", 8, is_connected ? pool->difficulty : 0);
    record_flag(writer, "Has Vmask", pool->version_mask != 0);
    record_flag(writer, "Has GBT", is_node);
    record_number(writer, "Best Share", 0, floor(pool->totals.best_share));
    write_pool_losses(writer, &pool->totals);
    /* This is the tip's height, one below that of the block being mined. */
    record_count(writer, "Current Block Height",
                 pool->payout.has_height && pool->payout.height ? pool->payout.height - 1 : 0);
    record_close(writer);
}

void sections_pools(struct record_writer *writer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->pool_count; i++)
        write_pool(writer, &snapshot->pools[i], i);
}

static const char *device_status(const struct device_snapshot *device)
{
    static const char *const names[][2] = {
        {"starting", "Initialising"}, {"failed", "Sick"}, {"parked", "Dead"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(device->state, names[i][0]) == 0)
            return names[i][1];
    return "Alive";
}

static const char *device_class(const struct device_snapshot *device)
{
    return is_gpu(device) ? "GPU" : "CPU";
}

static uint64_t device_number(const struct device_snapshot *device)
{
    return is_gpu(device) ? (uint64_t)device->index : 0;
}

void sections_devs(struct record_writer *writer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->device_count; i++) {
        const struct device_snapshot *device = &snapshot->devices[i];
        record_open(writer, NULL);
        record_count(writer, device_class(device), device_number(device));
        record_text(writer, "Enabled", device->is_paused ? "N" : "Y");
        record_text(writer, "Status", device_status(device));
        record_number(writer, "Temperature", 2, device->sensors.temperature);
        record_number(writer, "Fan Percent", 0, device->sensors.fan);
        record_number(writer, "GPU Clock", 0, device->sensors.core_clock);
        record_number(writer, "Memory Clock", 0, device->sensors.memory_clock);
        write_rates(writer, &device->rates, snapshot->uptime);
        write_verdicts(writer, &device->totals);
        record_count(writer, "Hardware Errors", device->hardware_errors);
        write_utility(writer, &device->totals, snapshot->uptime);
        record_number(writer, "Last Share Time", 0, floor(device->totals.last_accepted));
        record_number(writer, "Total MH", 4, device->rates.hashes / 1e6);
        record_number(writer, "Diff1 Work", 0, device->rates.hashes / TARGET_HASHES_PER_DIFFICULTY);
        write_difficulties(writer, &device->totals);
        write_device_losses(writer, &device->totals, device->rates.hashes, device->hardware_errors,
                            device->hits);
        record_number(writer, "Device Elapsed", 0, floor(snapshot->uptime));
        record_close(writer);
    }
}

void sections_devdetails(struct record_writer *writer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->device_count; i++) {
        const struct device_snapshot *device = &snapshot->devices[i];
        record_open(writer, NULL);
        record_count(writer, "DEVDETAILS", i);
        record_text(writer, "Name", device_class(device));
        record_count(writer, "ID", device_number(device));
        record_text(writer, "Driver", device->kind);
        record_text(writer, "Kernel", device->variant);
        record_text(writer, "Model", device->name);
        record_text(writer, "Device Path", device->uuid);
        record_close(writer);
    }
}

static void open_stats(struct record_writer *writer, size_t index, const char *class,
                       uint64_t number, double uptime)
{
    char id[32];
    snprintf(id, sizeof id, "%s%u", class, (unsigned)number);
    record_open(writer, NULL);
    record_count(writer, "STATS", index);
    record_text(writer, "ID", id);
    record_number(writer, "Elapsed", 0, floor(uptime));
}

/* After "Elapsed", the keys are each miner's own. */
void sections_stats(struct record_writer *writer, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->device_count; i++) {
        const struct device_snapshot *device = &snapshot->devices[i];
        open_stats(writer, i, device_class(device), device_number(device), snapshot->uptime);
        record_text(writer, "State", device->state);
        record_count(writer, "Restarts", device->restarts);
        record_number(writer, "Power", 2, device->sensors.power);
        record_close(writer);
    }
    for (size_t i = 0; i < snapshot->pool_count; i++) {
        const struct pool_snapshot *pool = &snapshot->pools[i];
        open_stats(writer, snapshot->device_count + i, "POOL", i, snapshot->uptime);
        record_text(writer, "State", pool->state);
        record_count(writer, "Connections", pool->connections);
        record_number(writer, "Latency", 6, pool->latency);
        record_close(writer);
    }
}
