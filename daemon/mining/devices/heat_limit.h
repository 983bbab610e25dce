/* Keeps one GPU under its temperature limit, and says so when there is no temperature to go by. */
#pragma once

#include "config/config.h"

/* It starts zeroed. */
struct heat_limit {
    bool is_hot;       /* the GPU has to rest */
    bool lacks_sensor; /* there is a limit, and no temperature has come for a while */
    double last_known; /* when a temperature was last known, or none could be expected */
};

/* Judges the latest temperature, which is NAN if there is none, and publishes what has changed
 * under the device's `id`. `is_expected` says whether a worker runs that ought to send one.
 * A GPU that is hot stays so until a temperature, or the end of its limit, says otherwise. */
void heat_limit_check(struct heat_limit *heat, const struct gpu_limits *limits, const char *id,
                      double degrees, bool is_expected, double now);

/* Writes what status should say of the limit, or "" if there is nothing to say. */
void heat_limit_describe(const struct heat_limit *heat, const struct gpu_limits *limits, char *out,
                         size_t capacity);
