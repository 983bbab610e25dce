/* The problems of a GPU, or of the CPU. A pause is the owner's wish, and no problem. */
#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/report/snapshot.h"

#include <inttypes.h>
#include <math.h>

static bool has_failed(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct device_snapshot *device = &snapshot->devices[index];
    return !device->usable && !device->is_parked && problem_cause(out, "%s", device->failure) &&
           problem_advice(out,
                          "it is being restarted; if it keeps failing, run \"hashwarp doctor\"");
}

static bool is_parked(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct device_snapshot *device = &snapshot->devices[index];
    if (!device->is_parked)
        return false;
    problem_cause(out, "%s", device->failure);
    if (isinf(device->retry_in))
        return problem_advice(out, "retrying is of no use; run \"hashwarp doctor\", fix what it "
                                   "finds, and then run \"hashwarp resume\"");
    if (device->retry_in < 1)
        return problem_advice(out, "run \"hashwarp doctor\"; the next attempt is under way");
    return problem_advice(
        out, "run \"hashwarp doctor\"; the next attempt is in %s, or at \"hashwarp resume\"",
        units_duration(round(device->retry_in)).text);
}

static bool has_restarted(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct device_snapshot *device = &snapshot->devices[index];
    out->since = snapshot->time - device->failure_age;
    return device->usable && *device->failure && device->failure_age < PROBLEM_AFTERMATH &&
           problem_cause(out, "%s", device->failure) &&
           problem_advice(out, "it works again; if this comes back, look for the driver's errors "
                               "in \"dmesg\", and run \"hashwarp doctor\"");
}

static bool is_hot(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct device_snapshot *device = &snapshot->devices[index];
    return device->is_hot && problem_cause(out, "%s", device->heat) &&
           problem_advice(out, "it rests until it has cooled; check its fans, or lower its duty");
}

static bool lacks_sensor(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct device_snapshot *device = &snapshot->devices[index];
    return !device->is_hot && *device->heat && problem_cause(out, "%s", device->heat) &&
           problem_advice(out, "see whether \"nvidia-smi\" shows its temperature, or set "
                               "max_temperature = 0");
}

static bool computes_wrongly(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct device_snapshot *device = &snapshot->devices[index];
    out->since = snapshot->time - device->hardware_error_age;
    return device->hardware_errors && device->hardware_error_age < PROBLEM_AFTERMATH &&
           problem_cause(out,
                         "%" PRIu64 " of its hits in this run failed the check on the CPU; such "
                         "hits are not submitted",
                         device->hardware_errors) &&
           problem_advice(out, "undo any overclocking, and check the cooling and the power supply");
}

static bool lacks_kernel(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct device_snapshot *device = &snapshot->devices[index];
    if (!device->usable || !*device->kernel_failure)
        return false;
    problem_cause(out, "%s", device->kernel_failure);
    if (device->kernel_retry_in < 1)
        return problem_advice(out, "that kernel is being tried again");
    return problem_advice(out,
                          "it mines with the next fastest; that kernel is tried again in %s, or at "
                          "\"hashwarp resume\"",
                          units_duration(round(device->kernel_retry_in)).text);
}

static const struct problem_ending device_recovered = {"device_recovered", "works again"};
static const struct problem_ending device_cooled = {"device_cooled", "is cool enough again"};

static const struct problem_kind kinds[] = {
    {"device_failed", "has failed", SEVERITY_ERROR, has_failed, .telling = TELL_ADVICE,
     .ending = &device_recovered},
    {"device_parked", "is parked", SEVERITY_ERROR, is_parked, .telling = TELL_ADVICE,
     .ending = &device_recovered},
    {"device_restarted", "failed, and was restarted", SEVERITY_WARNING, has_restarted,
     .telling = TELL_NOTHING},
    {"device_hot", "is too hot", SEVERITY_WARNING, is_hot, .telling = TELL_ADVICE,
     .ending = &device_cooled},
    {"sensor_lost", "has no heat limit", SEVERITY_WARNING, lacks_sensor, .telling = TELL_ADVICE},
    {"kernel_left_out", "may be below its best speed", SEVERITY_WARNING, lacks_kernel,
     .telling = TELL_ADVICE},
    {"hardware_errors", "gave wrong results", SEVERITY_WARNING, computes_wrongly,
     .telling = TELL_ADVICE},
};

static bool name_device(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    if (index >= snapshot->device_count)
        return false;
    text_copy(out->subject, sizeof out->subject, snapshot->devices[index].id);
    text_copy(out->label, sizeof out->label, out->subject);
    return true;
}

const struct problem_family device_problems = {kinds, COUNT_OF(kinds), NOTIFY_DEVICE, name_device};
