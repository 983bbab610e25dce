#include "daemon/mining/devices/device.h"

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

/* These are seconds. */
enum {
    /* A starting worker may be silent so long, since the driver compiles a kernel meanwhile. */
    START_TIMEOUT = 30,
    /* A launch takes 50 ms, so a GPU that finishes none in a hundred times that has hung. */
    HANG_TIMEOUT = 5,
    /* The CPU's threads yield to all other programs, and on a busy machine may wait long. */
    STARVED_TIMEOUT = 60,
    /* The driver takes a second or two to release a killed process's memory. */
    KILL_TIMEOUT = 5,
    /* Often enough that a card or a driver that was repaired is soon back, at little cost. */
    PARKED_RETRY = 60,
    /* A fault that takes longer than this to come back costs less in restarts than in parking. */
    FORGIVEN_AFTER = 30,
    /* A reading comes every second, so one that is this old comes from a sensor that hangs. */
    SENSORS_LAST = 5,
    /* Ticks come ten times a second, so a longer gap means that the daemon itself stood still. */
    LONGEST_TICK = 1,
};

enum {
    /* The waits between so many failures add up to 3 s, which outlasts a brief fault. */
    PARKING_STRIKES = 6,
    /* A single wrong hit may be a stray bit, and is only counted. */
    WRONG_HITS_LIMIT = 5,
    /* So many right hits cancel a wrong one, so a device fails if over 5% of its hits are wrong. */
    RIGHT_HITS_PER_WRONG = 20,
    /* A sound device misses so many in a row once in 10^13 times. */
    HITS_DUE_LIMIT = 30,
};

/* Seconds before a worker's first restart, which are doubled with each further strike. */
static const double first_retry = 0.1;

/* The strikes that a failure earns. */
enum fault {
    FAULT_STOPPED = 1,
    FAULT_WRONG = 2,
    FAULT_LASTING = PARKING_STRIKES,
};

static const struct sensors no_sensors = {NAN, NAN, NAN, NAN, NAN, NAN};

static bool is_gpu(const struct device *device)
{
    return *device->plan.gpu.uuid;
}

static bool is_parked(const struct device *device)
{
    return device->has_failed && device->strikes >= PARKING_STRIKES;
}

static void enter(struct device *device, enum device_phase phase, double now)
{
    if (device->phase == DEVICE_READY)
        scheduler_remove_device(device->scheduler, &device->queue);
    if (phase != DEVICE_READY &&
        (device->phase == DEVICE_STARTING || device->phase == DEVICE_READY)) {
        device->launcher->kill(device->worker);
        device->sensors = no_sensors;
        meter_halt(&device->meter);
        energy_meter_halt(&device->energy);
    }
    device->phase = phase;
    device->phase_began = device->last_progress = device->last_heard = device->start_at = now;
}

/* A parked device is tried again and again, so it is silent while the cause stays the same. */
static void publish_failure(struct device *device, double now)
{
    if (is_parked(device) && strcmp(device->told.message, device->reason.message) == 0)
        return;
    device->told = is_parked(device) ? device->reason : (struct error){""};
    PUBLISH(now, is_parked(device) ? EVENT_DEVICE_PARKED : EVENT_DEVICE_FAILED, device->queue.id,
            device->reason.message, .is_lasting = isinf(device->start_at));
}

/* Without a `reason`, the failure is published once the worker's exit status is known. */
static void fail(struct device *device, enum fault fault, const char *reason, double now)
{
    enter(device, DEVICE_WAITING, now);
    device->has_failed = true;
    device->failed_at = now;
    device->had_lasting_fault |= fault == FAULT_LASTING;
    device->strikes = (unsigned)fmin(device->strikes + fault, PARKING_STRIKES);
    device->start_at += fault == FAULT_LASTING ? INFINITY
                        : is_parked(device)    ? PARKED_RETRY
                                               : ldexp(first_retry, (int)device->strikes - 1);
    device->awaits_cause = !reason;
    error_format(&device->reason, "%s", reason ? reason : "the worker ended");
    if (reason)
        publish_failure(device, now);
}

static void update_queue(struct device *device, double now)
{
    device->queue.duty = device->plan.limits.duty;
    if (device->phase == DEVICE_READY)
        scheduler_open_device(device->scheduler, &device->queue,
                              device->rest == REST_NONE && !device->heat.is_hot, now);
}

static void on_ready(struct device *device, const struct speed *speed, double now)
{
    enter(device, DEVICE_READY, now);
    device->was_ever_ready = true;
    device->wrong_score = 0;
    kernel_trouble_ready(&device->kernel_trouble);
    memcpy(device->variant, speed->variant, sizeof device->variant);
    PUBLISH(now, device->has_failed ? EVENT_DEVICE_RECOVERED : EVENT_DEVICE_READY, device->queue.id,
            .device = {device->plan.gpu.name, speed->variant, speed->hashrate});
    device->has_failed = false;
    device->told = (struct error){""};
    device->queue.worker = device->worker;
    scheduler_add_device(device->scheduler, &device->queue, speed->hashrate);
    update_queue(device, now);
}

static void on_report(struct device *device, const struct report *report, double now)
{
    struct hit_counts counts;
    struct error error;
    if (!scheduler_report(device->scheduler, &device->queue, report, now, &counts, &error)) {
        fail(device, FAULT_WRONG, error.message, now);
        return;
    }
    if (report->hashes || report->finished)
        device->last_progress = now;
    meter_add(&device->meter, (double)report->hashes, now);
    device->hits += counts.right;
    device->hardware_errors += counts.wrong;
    if (counts.wrong)
        device->erred_at = now;
    device->wrong_score =
        fmax(device->wrong_score + counts.wrong - (double)counts.right / RIGHT_HITS_PER_WRONG, 0);

    if (device->wrong_score >= WRONG_HITS_LIMIT)
        fail(device, FAULT_WRONG,
             "it computes wrongly: its hits fail the check on the CPU; look at its cooling, power "
             "and overclocking",
             now);
    else if (device->queue.hits_due > HITS_DUE_LIMIT && report->hashes && !report->hit_count)
        fail(device, FAULT_WRONG, "it computes wrongly: it finds none of the hits that it should",
             now);
    else if (counts.wrong)
        PUBLISH(now, EVENT_HARDWARE_ERROR, device->queue.id);
}

static void check_heat(struct device *device, double now)
{
    heat_limit_check(&device->heat, &device->plan.limits, device->queue.id,
                     device->sensors.temperature, device->phase == DEVICE_READY, now);
    update_queue(device, now);
}

static void on_message(void *context, const struct message *message, double now)
{
    struct device *device = context;
    if (message->type != MESSAGE_SENSORS)
        device->last_heard = now;

    if (message->type == MESSAGE_REPORT && device->phase == DEVICE_READY) {
        on_report(device, &message->report, now);
    } else if (message->type == MESSAGE_READY && device->phase == DEVICE_STARTING) {
        on_ready(device, &message->speed, now);
    } else if (message->type == MESSAGE_VARIANT) {
        memcpy(device->variant, message->speed.variant, sizeof device->variant);
    } else if (message->type == MESSAGE_LEFT_OUT) {
        kernel_trouble_add(&device->kernel_trouble, &message->left_out, now);
    } else if (message->type == MESSAGE_SENSORS) {
        device->sensors = message->sensors;
        device->sensors_time = now;
        energy_meter_add(&device->energy, &device->sensors, now);
        check_heat(device, now);
    } else if (message->type == MESSAGE_NOTE || message->type == MESSAGE_WARNING) {
        PUBLISH(now, EVENT_DEVICE_NOTICE, device->queue.id, message->text,
                .is_warning = message->type == MESSAGE_WARNING);
    } else if (message->type == MESSAGE_TIMING) {
        log_debug("%s: variant %s does %s", device->queue.id, message->speed.variant,
                  units_rate(message->speed.hashrate).text);
    } else if (message->type == MESSAGE_FAILED) {
        fail(device, message->is_lasting ? FAULT_LASTING : FAULT_STOPPED, message->text, now);
    } else {
        fail(device, FAULT_STOPPED, "the worker sent a message that was not due", now);
    }
}

static void on_lost(void *context, const char *reason, double now)
{
    struct device *device = context;
    log_debug("%s: %s", device->queue.id, reason);
    fail(device, FAULT_STOPPED, NULL, now);
}

static void adopt_plan(struct device *device, const struct device_plan *plan)
{
    device->plan = *plan;
    if (is_gpu(device))
        snprintf(device->queue.id, sizeof device->queue.id, "gpu%u", plan->gpu.index);
    else
        snprintf(device->queue.id, sizeof device->queue.id, "cpu");
}

struct device *device_new(const struct device_plan *plan, struct scheduler *scheduler,
                          const struct launcher *launcher)
{
    struct device *device = memory_new(sizeof *device);
    device->scheduler = scheduler;
    device->launcher = launcher;
    device->queue = (struct device_queue){.send = launcher->send};
    device->rest_ends = NAN;
    device->sensors = no_sensors;
    device->energy = ENERGY_METER_UNUSED;
    adopt_plan(device, plan);
    return device;
}

void device_forgive(struct device *device, double now)
{
    device->strikes = 0;
    device->start_at = device->kernel_trouble.retry_at = now;
}

void device_replan(struct device *device, const struct device_plan *plan, double now)
{
    if (device->phase == DEVICE_RETIRED || plan->threads != device->plan.threads)
        enter(device, DEVICE_WAITING, now);
    adopt_plan(device, plan);
    device_forgive(device, now);
    check_heat(device, now);
}

void device_rest(struct device *device, enum device_rest rest, double ends, double now)
{
    device->rest_ends = ends;
    if (device->rest == rest)
        return;
    device->rest = rest;
    update_queue(device, now);
}

void device_retire(struct device *device, double now)
{
    enter(device, DEVICE_RETIRED, now);
}

static void start(struct device *device, double now)
{
    struct worker_listener listener = {device, on_message, on_lost};
    struct error error;
    device->starts++;
    device->worker = device->launcher->start(device->launcher->context, device->plan.gpu.uuid,
                                             device->plan.threads, device->kernel_trouble.left_out,
                                             &listener, &device->pid, &error);
    if (device->worker)
        enter(device, DEVICE_STARTING, now);
    else
        fail(device, FAULT_STOPPED, error.message, now);
}

/* A process inside a hung driver call may never die. A second one would only hang beside it. */
static void reap(struct device *device, double now)
{
    static const char undying[] = "its worker cannot be killed, as the driver hangs; no other "
                                  "starts until it has gone, which may take a reboot";
    struct error how;
    if (device->launcher->reap(device->worker, &how)) {
        device->worker = NULL;
        device->pid = 0;
        if (device->awaits_cause) {
            device->reason = how;
            publish_failure(device, now);
        }
        device->awaits_cause = false;
    } else if (now - device->phase_began > KILL_TIMEOUT &&
               strcmp(device->reason.message, undying) != 0) {
        device->has_failed = true;
        error_format(&device->reason, undying);
        publish_failure(device, now);
    }
}

static void watch_work(struct device *device, double now)
{
    if (now - device->phase_began > FORGIVEN_AFTER)
        device->strikes = 0;
    if (!scheduler_device_is_busy(&device->queue))
        device->last_progress = device->last_heard = now;
    int limit =
        is_gpu(device) || now - device->last_heard > HANG_TIMEOUT ? HANG_TIMEOUT : STARVED_TIMEOUT;
    if (now - device->last_progress > limit) {
        struct error why;
        error_format(&why, "the worker hung: it has done no work for %d s", limit);
        fail(device, FAULT_STOPPED, why.message, now);
    }
}

void device_tick(struct device *device, double now)
{
    /* What the worker sent while the daemon stood still has yet to be read. */
    if (now - device->meter.last_tick > LONGEST_TICK)
        device->last_progress = device->last_heard = device->sensors_time =
            device->heat.last_known = now;
    meter_tick(&device->meter, now);
    if (now - device->sensors_time > SENSORS_LAST)
        device->sensors = no_sensors;
    check_heat(device, now);

    /* Only a new process is safe from what a failed variant has left behind. */
    if (device->phase == DEVICE_READY && kernel_trouble_retry(&device->kernel_trouble, now))
        enter(device, DEVICE_WAITING, now);
    if (device->phase == DEVICE_READY)
        watch_work(device, now);
    else if (device->phase != DEVICE_STARTING && device->worker)
        reap(device, now);
    else if (device->phase == DEVICE_STARTING && now - device->last_heard > START_TIMEOUT)
        fail(device, FAULT_STOPPED, "the worker hung while it started", now);
    if (device->phase == DEVICE_WAITING && !device->worker && now >= device->start_at)
        start(device, now);
}

static const char *state_name(const struct device *device, double now)
{
    if (device->has_failed)
        return is_parked(device) ? "parked" : "failed";
    if (device->rest != REST_NONE || device->heat.is_hot)
        return device->rest != REST_NONE ? "paused" : "hot";
    if (device->phase != DEVICE_READY)
        return "starting";
    /* A rest ends at the first tick after its time, so two ticks are allowed for. */
    bool is_resting = device->queue.duty < 100 && now < device->queue.rest_until + 0.2;
    return scheduler_device_is_busy(&device->queue) || is_resting ? "mining" : "idle";
}

static void describe_rest(const struct device *device, struct device_snapshot *out)
{
    snprintf(out->reason, sizeof out->reason, "%sit resumes by itself in %s, at %s",
             device->rest == REST_OFF_HOURS ? "it is outside the mining hours; " : "",
             units_duration(fmax(device->rest_ends - clock_unix(), 0)).text,
             units_local_time(device->rest_ends).text);
}

void device_describe(const struct device *device, struct device_snapshot *out, double now)
{
    const struct gpu_info *gpu = &device->plan.gpu;
    *out = (struct device_snapshot){
        .kind = is_gpu(device) ? "cuda" : "cpu",
        .index = is_gpu(device) ? (int)gpu->index : -1,
        .state = state_name(device, now),
        .usable = !device->has_failed,
        .is_parked = is_parked(device),
        .is_hot = device->heat.is_hot,
        .failure_age = now - device->failed_at,
        .hardware_error_age = now - device->erred_at,
        .retry_in = fmax(device->start_at - now, 0),
        .kernel_retry_in = fmax(device->kernel_trouble.retry_at - now, 0),
        .is_paused = device->rest == REST_PAUSED,
        .paused_until = device->rest_ends,
        .pid = device->pid,
        .duty = device->plan.limits.duty,
        .rates = meter_rates(&device->meter),
        .totals = device->totals,
        .hits = device->hits,
        .hardware_errors = device->hardware_errors,
        .restarts = device->starts - (device->starts > 0),
        .sensors = device->sensors,
        .energy_joules = device->energy.joules,
        .switch_time = device->queue.switch_time > 0 ? device->queue.switch_time : NAN,
    };
    out->joules_per_gigahash = out->rates.now > 0 ? out->sensors.power / out->rates.now * 1e9 : NAN;
    memcpy(out->id, device->queue.id, sizeof out->id);
    memcpy(out->name, gpu->name, sizeof out->name);
    memcpy(out->uuid, gpu->uuid, sizeof out->uuid);
    memcpy(out->variant, device->variant, sizeof out->variant);
    text_copy(out->failure, sizeof out->failure, device->reason.message);
    text_copy(out->kernel_failure, sizeof out->kernel_failure,
              device->kernel_trouble.reason.message);
    heat_limit_describe(&device->heat, &device->plan.limits, out->heat, sizeof out->heat);
    if (device->has_failed)
        memcpy(out->reason, out->failure, sizeof out->reason);
    else if (isfinite(out->paused_until))
        describe_rest(device, out);
    else
        memcpy(out->reason, out->heat, sizeof out->reason);
}

void device_free(struct device *device)
{
    if (device->worker)
        device->launcher->abandon(device->worker);
    free(device);
}
