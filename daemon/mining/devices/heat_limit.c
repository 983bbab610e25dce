#include "daemon/mining/devices/heat_limit.h"

#include "daemon/base/events/events.h"

#include <math.h>

enum {
    /* Seconds. A reading comes every second, and one or two that fail are no cause for a warning.
     */
    SENSOR_PATIENCE = 3
};

static void check_sensor(struct heat_limit *heat, unsigned limit, const char *id, double degrees,
                         bool is_expected, double now)
{
    bool is_served = !limit || !isnan(degrees);
    if (is_served || !is_expected)
        heat->last_known = now;
    bool lacks_sensor =
        !is_served && (heat->lacks_sensor || now - heat->last_known > SENSOR_PATIENCE);
    if (lacks_sensor != heat->lacks_sensor)
        PUBLISH(now, lacks_sensor ? EVENT_SENSOR_LOST : EVENT_SENSOR_FOUND, id,
                .heat.limit = limit);
    heat->lacks_sensor = lacks_sensor;
}

void heat_limit_check(struct heat_limit *heat, const struct gpu_limits *limits, const char *id,
                      double degrees, bool is_expected, double now)
{
    check_sensor(heat, limits->max_temperature, id, degrees, is_expected, now);
    bool is_hot =
        limits->max_temperature && (heat->is_hot ? !(degrees <= limits->resume_temperature)
                                                 : degrees > limits->max_temperature);
    if (is_hot != heat->is_hot)
        PUBLISH(now, is_hot ? EVENT_DEVICE_HOT : EVENT_DEVICE_COOLED, id,
                .heat = {degrees, limits->max_temperature, limits->resume_temperature});
    heat->is_hot = is_hot;
}

void heat_limit_describe(const struct heat_limit *heat, const struct gpu_limits *limits, char *out,
                         size_t capacity)
{
    if (heat->is_hot)
        snprintf(out, capacity, "it went above %u C, and resumes at %u C%s",
                 limits->max_temperature, limits->resume_temperature,
                 heat->lacks_sensor ? ", but its temperature can no longer be read" : "");
    else if (heat->lacks_sensor)
        snprintf(out, capacity, "its temperature cannot be read, so the limit of %u C is not kept",
                 limits->max_temperature);
    else
        *out = '\0';
}
