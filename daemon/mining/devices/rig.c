#include "daemon/mining/devices/rig.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/base/events/events.h"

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
        device_pause(rig->devices[at], rig->is_paused, now);
        rig->devices[at]->resume_at = rig->resume_at;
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

bool rig_pause(struct rig *rig, const char *name, double seconds, double now, struct error *error)
{
    bool is_paused = seconds > 0;
    bool is_for_all = !name || strcasecmp(name, "all") == 0;
    const char *id = NULL;
    /* "All" takes in the retired devices, since a reload may bring them back. */
    for (size_t i = 0; i < (is_for_all ? rig->total : rig->count); i++) {
        if (is_for_all || is_named(rig->devices[i], name)) {
            device_pause(rig->devices[i], is_paused, now);
            rig->devices[i]->resume_at = now + seconds;
            id = rig->devices[i]->queue.id;
        }
    }
    if (is_for_all) {
        rig->is_paused = is_paused;
        rig->resume_at = now + seconds;
    } else if (!id) {
        return error_set(error, "there is no device \"%s\"; \"hashwarp status\" lists them", name);
    }
    PUBLISH(now, is_paused ? EVENT_DEVICE_PAUSED : EVENT_DEVICE_RESUMED, is_for_all ? NULL : id);
    return true;
}

void rig_wake(struct rig *rig, double seconds)
{
    rig->resume_at -= seconds;
    for (size_t i = 0; i < rig->total; i++)
        rig->devices[i]->resume_at -= seconds;
}

static void end_due_pauses(struct rig *rig, double now)
{
    rig->is_paused &= now < rig->resume_at;
    for (size_t i = 0; i < rig->total; i++) {
        struct device *device = rig->devices[i];
        if (device->is_paused && now >= device->resume_at) {
            device_pause(device, false, now);
            PUBLISH(now, EVENT_DEVICE_RESUMED, device->queue.id);
        }
    }
}

void rig_tick(struct rig *rig, double now)
{
    end_due_pauses(rig, now);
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
}
