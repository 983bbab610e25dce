/* One GPU, or the CPU: keeps a sound worker running on it, and knows when it may not mine. */
#pragma once

#include "daemon/mining/devices/device_snapshot.h"
#include "daemon/mining/devices/energy_meter.h"
#include "daemon/mining/devices/heat_limit.h"
#include "daemon/mining/devices/kernel_trouble.h"
#include "daemon/mining/devices/launcher.h"
#include "daemon/mining/scheduler.h"

/* What the configuration asks of a device. */
struct device_plan {
    struct gpu_info gpu; /* without a UUID for the CPU */
    unsigned threads;    /* of the CPU */
    struct gpu_limits limits;
};

enum device_phase {
    DEVICE_WAITING, /* to be started, for the first time or again */
    DEVICE_STARTING,
    DEVICE_READY,
    DEVICE_RETIRED,
};

/* Why the owner does not want a device to mine now. */
enum device_rest {
    REST_NONE,
    REST_PAUSED,
    REST_OFF_HOURS,
};

/* Others may read it. Only the functions below change it, except for `totals`. */
struct device {
    struct device_plan plan;
    struct scheduler *scheduler;
    const struct launcher *launcher;
    struct device_queue queue; /* its id is the device's */
    void *worker;              /* also one that was killed and has not gone yet */
    int pid;

    enum device_phase phase;
    double phase_began;
    double start_at;                  /* INFINITY while the cause of its failure lasts */
    double last_heard, last_progress; /* when the worker last spoke, and last reported hashes */
    enum device_rest rest;
    double rest_ends; /* Unix; NAN unless a rest ends by itself */
    bool was_ever_ready;
    bool had_lasting_fault;     /* at any time, even if it is being tried again */
    bool has_failed;            /* and has not been ready since */
    bool awaits_cause;          /* the worker's exit status will tell why it failed */
    unsigned strikes;           /* recent failures */
    double wrong_score;         /* recent wrong hits, less a little for each right one */
    double failed_at, erred_at; /* the latest failure, and the latest wrong hit */
    struct error reason;
    struct error told; /* the reason that was published when it was parked, or "" */

    char variant[VARIANT_NAME_SIZE];
    struct kernel_trouble kernel_trouble;
    struct sensors sensors;
    double sensors_time;
    struct heat_limit heat;
    struct meter meter;
    struct energy_meter energy;
    struct share_totals totals;
    uint64_t hits, hardware_errors, starts;
};

/* Returns a device whose worker starts at the next tick. `plan` is copied. */
struct device *device_new(const struct device_plan *plan, struct scheduler *scheduler,
                          const struct launcher *launcher);

/* Gives the device a new plan, and another chance if it is parked. The worker is interrupted only
 * if the number of CPU threads changes. */
void device_replan(struct device *device, const struct device_plan *plan, double now);

/* Sets `rest` and `rest_ends`, and stops or starts the hashing to match. */
void device_rest(struct device *device, enum device_rest rest, double ends, double now);

/* Gives another chance to a device that is parked, and to a kernel that is left out. */
void device_forgive(struct device *device, double now);

/* Ends the worker. Keep ticking until it is gone. device_replan brings the device back. */
void device_retire(struct device *device, double now);

/* Starts, watches and reaps the worker. Call it about ten times a second. */
void device_tick(struct device *device, double now);

/* Fills in all of `out`, for status. */
void device_describe(const struct device *device, struct device_snapshot *out, double now);

/* Frees a device that is retired, without waiting for its worker to go. */
void device_free(struct device *device);
