#include "daemon/mining/devices/rig.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Puts the plan's device, old or new, at the end of those in use. */
static void place(struct rig *rig, const struct device_plan *plan, double now)
{
    size_t at = rig->count;
    while (at < rig->total && strcmp(rig->devices[at]->plan.gpu.uuid, plan->gpu.uuid) != 0)
        at++;
    if (at == rig->total) {
        rig->devices = memory_resize(rig->devices, ++rig->total * sizeof(struct device *));
        rig->devices[at] = device_new(plan, rig->scheduler, rig->launcher);
    }
    struct device *device = rig->devices[at];
    rig->devices[at] = rig->devices[rig->count];
    rig->devices[rig->count++] = device;
    device_replan(device, plan, now);
}

static void retire_the_rest(struct rig *rig, double now)
{
    for (size_t i = rig->count; i < rig->total; i++)
        device_retire(rig->devices[i], now);
}

void rig_configure(struct rig *rig, const struct config *config, const struct inventory *gpus,
                   double now)
{
    rig->count = 0;
    for (size_t i = 0; i < gpus->count; i++) {
        struct device_plan plan = {.gpu = gpus->gpus[i],
                                   .limits = inventory_limits(config, &gpus->gpus[i])};
        place(rig, &plan, now);
    }
    if (config->cpu_threads) {
        struct device_plan plan = {.gpu = inventory_describe_cpu(config->cpu_threads),
                                   .threads = config->cpu_threads,
                                   .limits.duty = 100};
        place(rig, &plan, now);
    }
    retire_the_rest(rig, now);
}

static bool is_named(const struct device *device, const char *name)
{
    unsigned long index;
    if (text_to_unsigned(&index, name, UINT32_MAX))
        return *device->plan.gpu.uuid && index == device->plan.gpu.index;
    return strcasecmp(name, device->queue.id) == 0 || strcasecmp(name, device->plan.gpu.uuid) == 0;
}

static const char *key_of(const struct device *device)
{
    return *device->plan.gpu.uuid ? device->plan.gpu.uuid : device->queue.id;
}

struct pause *rig_find_pause(const struct rig *rig, const char *device)
{
    for (size_t i = 0; i < rig->pause_count; i++)
        if (strcmp(rig->pauses[i].device, device) == 0)
            return &rig->pauses[i];
    return NULL;
}

void rig_set_pause(struct rig *rig, const char *device, double until)
{
    struct pause *pause = rig_find_pause(rig, device);
    if (!pause) {
        rig->pauses = memory_resize(rig->pauses, ++rig->pause_count * sizeof *pause);
        pause = &rig->pauses[rig->pause_count - 1];
    }
    text_copy(pause->device, sizeof pause->device, device);
    pause->until = until;
}

static void apply_rest(const struct rig *rig, struct device *device, double now)
{
    const struct pause *pause = rig_find_pause(rig, key_of(device));
    pause = pause ? pause : rig_find_pause(rig, PAUSE_ALL);
    double left = pause ? fmax(pause->until - now, 0) : 0;
    enum device_rest rest = left > 0 ? REST_PAUSED : rig->is_off_hours ? REST_OFF_HOURS : REST_NONE;
    bool has_end = rest != REST_NONE && isfinite(left);
    device_rest(device, rest, has_end ? hours_next(&rig->hours, clock_unix() + left) : NAN, now);
}

bool rig_pause(struct rig *rig, const char *name, double seconds, double now, struct error *error)
{
    struct device *named = NULL;
    for (size_t i = 0; name && i < rig->count; i++)
        if (is_named(rig->devices[i], name))
            named = rig->devices[i];
    if (name && !named && strcasecmp(name, PAUSE_ALL) != 0)
        return error_set(error, "there is no device \"%s\"; \"hashwarp status\" lists them", name);
    if (!named)
        rig->pause_count = 0;
    rig_set_pause(rig, named ? key_of(named) : PAUSE_ALL, seconds > 0 ? now + seconds : -INFINITY);
    for (size_t i = 0; i < rig->count; i++) {
        if (named && named != rig->devices[i])
            continue;
        apply_rest(rig, rig->devices[i], now);
        if (seconds == 0)
            device_forgive(rig->devices[i], now);
    }
    PUBLISH(now, seconds > 0 ? EVENT_DEVICE_PAUSED : EVENT_DEVICE_RESUMED,
            named ? named->queue.id : NULL);
    return true;
}

void rig_wake(struct rig *rig, double seconds)
{
    for (size_t i = 0; i < rig->pause_count; i++)
        rig->pauses[i].until -= seconds;
}

static void follow_hours(struct rig *rig)
{
    double time = clock_unix(), next = hours_next(&rig->hours, time);
    if (rig->is_off_hours == (next > time))
        return;
    rig->is_off_hours = next > time;
    if (rig->is_off_hours)
        log_info("it is outside the mining hours; all devices rest until %s",
                 units_local_time(next).text);
    else
        log_info("the mining hours have begun");
}

void rig_apply_rests(struct rig *rig, double now)
{
    follow_hours(rig);
    for (size_t i = 0; i < rig->count; i++) {
        struct device *device = rig->devices[i];
        bool was_paused = device->rest == REST_PAUSED;
        apply_rest(rig, device, now);
        if (was_paused && device->rest != REST_PAUSED) {
            device_forgive(device, now);
            PUBLISH(now, EVENT_DEVICE_RESUMED, device->queue.id);
        }
    }
}

void rig_tick(struct rig *rig, double now)
{
    rig_apply_rests(rig, now);
    for (size_t i = 0; i < rig->total; i++)
        device_tick(rig->devices[i], now);
}

struct device *rig_find(const struct rig *rig, const char *id)
{
    for (size_t i = 0; i < rig->total; i++)
        if (strcmp(rig->devices[i]->queue.id, id) == 0)
            return rig->devices[i];
    return NULL;
}

static double power_of(const struct device *device)
{
    return device->sensors.power;
}

static double energy_of(const struct device *device)
{
    return device->energy.joules;
}

/* Each MIG instance tells of its whole card, so a card counts once, with its greatest reading. */
static double sum_over_cards(const struct rig *rig, double (*read)(const struct device *device))
{
    double sum = NAN;
    for (size_t i = 0; i < rig->total; i++) {
        double counted = 0, value = read(rig->devices[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(rig->devices[earlier]->plan.gpu.pci_address,
                       rig->devices[i]->plan.gpu.pci_address) == 0)
                counted = fmax(counted, read(rig->devices[earlier]));
        if (!isnan(value))
            sum = fmax(sum, 0) + fmax(value - counted, 0);
    }
    return sum;
}

double rig_power(const struct rig *rig)
{
    for (size_t i = 0; i < rig->count; i++) {
        const struct device *device = rig->devices[i];
        if (*device->plan.gpu.uuid && device->phase == DEVICE_READY && isnan(power_of(device)))
            return NAN;
    }
    return sum_over_cards(rig, power_of);
}

double rig_energy(const struct rig *rig)
{
    return sum_over_cards(rig, energy_of);
}

bool rig_is_hopeless(const struct rig *rig)
{
    for (size_t i = 0; i < rig->total; i++) {
        const struct device *device = rig->devices[i];
        if (device->was_ever_ready || !device->has_failed || device->awaits_cause)
            return false;
    }
    return true;
}

bool rig_needs_operator(const struct rig *rig)
{
    for (size_t i = 0; i < rig->count; i++)
        if (!rig->devices[i]->had_lasting_fault)
            return false;
    return true;
}

void rig_stop(struct rig *rig, double now)
{
    for (size_t i = 0; i < rig->count; i++)
        device_retire(rig->devices[i], now);
}

bool rig_has_workers(const struct rig *rig)
{
    for (size_t i = 0; i < rig->total; i++)
        if (rig->devices[i]->worker)
            return true;
    return false;
}

void rig_free(struct rig *rig)
{
    for (size_t i = 0; i < rig->total; i++)
        device_free(rig->devices[i]);
    free(rig->devices);
    free(rig->pauses);
}
