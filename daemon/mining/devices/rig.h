/* All the devices that the daemon mines on. */
#pragma once

#include "daemon/mining/devices/device.h"
#include "daemon/mining/devices/process/inventory.h"

/* Set the first two fields, and leave the rest zeroed. */
struct rig {
    struct scheduler *scheduler;
    const struct launcher *launcher;

    /* Those in use, in the order shown; then retired ones, whose workers may linger. */
    struct device **devices;
    size_t count, total;
    bool is_paused;   /* as a whole, which holds for devices that come later too */
    double resume_at; /* when that pause ends; infinite for one that lasts */
};

/* Makes `gpus` and the configuration's CPU threads the devices in use, and retires the others.
 * A device that stays is not interrupted, and one that comes back is as paused as it was. */
void rig_configure(struct rig *rig, const struct config *config, const struct inventory *gpus,
                   double now);

/* Pauses the device `name` for `seconds`, in place of any earlier pause. They may be infinite, and
 * 0 resumes it. `name` is an id such as "gpu0", an index or a UUID; NULL and "all" stand for every
 * device. It fails if none has that name. */
bool rig_pause(struct rig *rig, const char *name, double seconds, double now, struct error *error);

/* Counts `seconds` in which the machine was suspended towards each pause. */
void rig_wake(struct rig *rig, double seconds);

/* Ticks every device, and ends the pauses whose time is up. Call it about ten times a second. */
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
