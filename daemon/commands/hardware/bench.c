/* `hashwarp bench`: the devices' rates, through the daemon's own scheduler and workers. */
#include "common/clock.h"
#include "common/memory.h"
#include "common/text/units.h"
#include "daemon/commands/command.h"
#include "daemon/mining/devices/offline_miner.h"
#include "daemon/report/json.h"
#include "daemon/report/terminal/status_text.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_SECONDS = 10, /* a sample a second, and enough of them for a median */
    MAX_SAMPLES = 60,     /* a longer run takes longer samples, and so prints no more lines */
};

/* In this time the queues fill and the card's clocks rise. */
static const double warm_up_seconds = 0.5;

struct series {
    struct meter_sample last;
    double rates[MAX_SAMPLES], watts[MAX_SAMPLES];
};

static void take_sample(struct series *series, const struct device *device, size_t index)
{
    struct meter_sample now = {device->meter.last_added, device->meter.hashes};
    double seconds = now.time - series->last.time;
    series->rates[index] = seconds > 0 ? (now.hashes - series->last.hashes) / seconds : 0;
    series->watts[index] = device->sensors.power;
    series->last = now;
}

static bool mine_until(struct offline_miner *miner, double time)
{
    while (clock_now() < time)
        if (!offline_miner_step(miner))
            return false;
    return true;
}

static bool measure(struct offline_miner *miner, struct series *series, size_t samples,
                    double seconds)
{
    if (!mine_until(miner, clock_now() + warm_up_seconds))
        return false;
    for (size_t i = 0; i < miner->rig.count; i++)
        take_sample(&series[i], miner->rig.devices[i], 0);

    double began = clock_now();
    for (size_t sample = 0; sample < samples; sample++) {
        if (!mine_until(miner, began + seconds * (double)(sample + 1) / (double)samples))
            return false;
        double total = 0;
        for (size_t i = 0; i < miner->rig.count; i++) {
            take_sample(&series[i], miner->rig.devices[i], sample);
            total += series[i].rates[sample];
        }
        fprintf(stderr, "%3.0f of %.0f s: %-12s%c", clock_now() - began, seconds,
                units_rate(total).text,
                isatty(STDERR_FILENO) && sample + 1 < samples ? '\r' : '\n');
    }
    return true;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* This leaves the values sorted. */
static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

static json_t *summarize(const struct device *device, struct series *series, size_t samples)
{
    struct device_snapshot snapshot;
    device_describe(device, &snapshot, clock_now());
    double rate = snapshot.rates.now = median(series->rates, samples);
    snapshot.sensors.power = median(series->watts, samples);
    snapshot.joules_per_gigahash = snapshot.sensors.power / rate * 1e9;
    json_t *result = status_device_to_json(&snapshot);
    json_object_set_new(result, "hashrate_min", json_real(series->rates[0]));
    json_object_set_new(result, "hashrate_max", json_real(series->rates[samples - 1]));
    return result;
}

static void print_table(const json_t *devices, double total)
{
    printf("%-6s %-26s %11s %7s %7s %7s\n", "DEVICE", "NAME", "MEDIAN", "SPREAD", "WATTS", "J/GH");
    size_t i;
    const json_t *device;
    json_array_foreach (devices, i, device) {
        double rate = status_text_number(device, "hashrate");
        printf("%-6s %-26.26s %11s %6.1f%%", status_text_text(device, "id"),
               status_text_text(device, "name"), units_rate(rate).text,
               100 *
                   (status_text_number(device, "hashrate_max") -
                    status_text_number(device, "hashrate_min")) /
                   fmax(rate, 1));
        if (isnan(status_text_number(device, "power")))
            printf(" %7s %7s\n", "-", "-");
        else
            printf(" %7.0f %7.1f\n", status_text_number(device, "power"),
                   status_text_number(device, "joules_per_gigahash"));
    }
    printf("%-33s %11s\n", "total", units_rate(total).text);
}

static void report(const struct options *options, const struct rig *rig, struct series *series,
                   size_t samples)
{
    json_t *devices = json_array();
    double total = 0;
    for (size_t i = 0; i < rig->count; i++) {
        json_array_append_new(devices, summarize(rig->devices[i], &series[i], samples));
        total += median(series[i].rates, samples);
    }
    if (options->json)
        command_print_json(json_pack("{si sf sb sO}", "format", STATUS_FORMAT, "hashrate", total,
                                     "version_rolling", !options->no_version_rolling, "devices",
                                     devices));
    else
        print_table(devices, total);
    json_decref(devices);
}

static enum exit_status run_on(struct offline_miner *miner, const struct options *options)
{
    /* No hash meets its target of zero. The hits that prove a device sound are checked as ever. */
    struct job job = {.version = 0x20000000,
                      .version_mask = options->no_version_rolling ? 0 : HEADER_ROLLING_MASK,
                      .time_span = UINT32_MAX};
    offline_miner_offer(miner, &job);
    unsigned long seconds = options->seconds ? options->seconds : DEFAULT_SECONDS;
    size_t samples = seconds < MAX_SAMPLES ? seconds : MAX_SAMPLES;
    struct series *series = memory_new(miner->rig.count * sizeof *series);
    bool measured = measure(miner, series, samples, (double)seconds);
    if (measured)
        report(options, &miner->rig, series, samples);
    free(series);
    return measured ? EXIT_DONE : EXIT_FAILED;
}

static enum exit_status bench(const struct options *options)
{
    enum exit_status status;
    struct inventory gpus;
    struct config *config = command_choose_devices(options, &gpus, &status);
    if (!config)
        return status;
    struct offline_miner miner;
    offline_miner_open(&miner, config, &gpus);
    status = offline_miner_wait_until_ready(&miner) ? run_on(&miner, options) : EXIT_NO_DEVICE;
    offline_miner_close(&miner);
    config_free(config);
    return status;
}

const struct command command_bench = {
    .name = "bench",
    .summary = "measure each device's rate and power, with no pool",
    .flags = FLAG_CONFIG | FLAG_DEVICES | FLAG_STATE_DIR | FLAG_JSON | FLAG_SECONDS |
             FLAG_NO_VERSION_ROLLING,
    .run = bench,
};
