/* A snapshot as the reply to {"command":"status"}. docs/monitoring.md describes each field. */
#pragma once

#include "daemon/report/snapshot.h"

#include <jansson.h>

enum {
    STATUS_FORMAT = 1 /* rises when a field goes or changes its meaning, not when one is added */
};

/* These return the whole snapshot, one device of it, and a list of problems. The caller owns the
 * result. */
json_t *status_to_json(const struct snapshot *snapshot);
json_t *status_device_to_json(const struct device_snapshot *device);
json_t *status_problems_to_json(const struct problem_list *problems);
