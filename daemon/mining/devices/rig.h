/* All the devices that the daemon mines on. */
#pragma once

#include "daemon/mining/devices/device.h"
#include "daemon/mining/devices/process/inventory.h"

/* What the owner last said of one device, or of all, with `pause` or `resume`. */
struct pause {
    char device[DEVICE_UUID_SIZE]; /* a GPU's UUID, "cpu" or PAUSE_ALL */
    double until;                  /* infinite for a pause that lasts, and past after a resume */
};

#define PAUSE_ALL "all"

/* Set the first two fields, and leave the rest zeroed. `hours` may be set at any time. */
struct rig {
    struct scheduler *scheduler;
    const struct launcher *launcher;

    /* Those in use, in the order shown; then retired ones, whose workers may linger. */
    struct device **devices;
    size_t count, total;

    /* A device goes by its own entry, or else by that for all. The entries do not depend on the
     * devices, so they hold for one that a reload brings, or brings back. */
    struct pause *pauses;
    size_t pause_count;

    struct hours hours;
    bool is_off_hours; /* at the last tick */
};

/* Makes `gpus` and the configuration's CPU threads the devices in use, and retires the others.
 * A device that stays is not interrupted. */
void rig_configure(struct rig *rig, const struct config *config, const struct inventory *gpus,
                   double now);

/* Pauses the device `name` for `seconds`, in place of any earlier pause. They may be infinite, and
 * 0 resumes it. `name` is an id such as "gpu0", an index or a UUID; NULL and "all" stand for every
 * device. It fails if none has that name. */
bool rig_pause(struct rig *rig, const char *name, double seconds, double now, struct error *error);

/* Returns the entry with this key, or NULL. */
struct pause *rig_find_pause(const struct rig *rig, const char *device);

/* Adds an entry, or replaces that with the same key. It takes effect at the next call below. */
void rig_set_pause(struct rig *rig, const char *device, double until);

/* Lets each device rest or mine, as the pauses and the hours say now. */
void rig_apply_rests(struct rig *rig, double now);

/* Counts `seconds` in which the machine was suspended towards each pause. */
void rig_wake(struct rig *rig, double seconds);

/* Applies the rests, and ticks every device. Call it about ten times a second. */
void rig_tick(struct rig *rig, double now);

/* Returns the device with this id, retired or not, or NULL. */
struct device *rig_find(const struct rig *rig, const char *id);

/* These return the watts that the GPUs draw now, and the joules that they have used in this run.
 * Both are NAN if no GPU tells. The power is NAN too if a GPU that is ready does not tell, since
 * the others' sum would understate it. */
double rig_power(const struct rig *rig);
double rig_energy(const struct rig *rig);

/* Returns whether every device has failed, and none was ever ready. */
bool rig_is_hopeless(const struct rig *rig);

/* Returns whether every device in use has at some time failed for a cause that no retry can change.
 */
bool rig_needs_operator(const struct rig *rig);

/* Retires every device. */
void rig_stop(struct rig *rig, double now);

/* Returns whether some worker runs, or was killed and has not gone yet. */
bool rig_has_workers(const struct rig *rig);

/* Frees the devices, after rig_stop. */
void rig_free(struct rig *rig);
