/* How a run went, for scripts: --time-limit, --strict, the exit status and --report. */
#pragma once

#include "daemon/base/events/events.h"
#include "daemon/commands/command.h"
#include "daemon/report/snapshot.h"

#include <stdio.h>

struct outcome {
    const struct options *options;
    double deadline; /* on the monotonic clock; infinite without --time-limit */
    struct event_subscriber subscriber;
    FILE *report;   /* NULL without --report */
    json_t *faults; /* the report's lists, by their keys */
    json_int_t omitted;
    /* The first fault that ends the run early, and why. It is EXIT_DONE until there is one. */
    enum exit_status fault_status;
    struct error fault;
};

/* Starts the clock and listens for faults, so `outcome` must stay in place until outcome_end. It
 * empties the report's file, so that an earlier run's cannot pass for this one's, and fails if
 * that cannot be done. */
bool outcome_begin(struct outcome *outcome, const struct options *options, struct error *error);

/* Gives a run's goal up once every pool and node has refused a setting. A daemon without a goal
 * stays up instead, since a reload or a change at the peer may still help it. */
void outcome_follow(struct outcome *outcome, const struct snapshot *snapshot);

/* Tells whether the time is up, or a fault has ended the run. */
bool outcome_is_settled(const struct outcome *outcome);

/* Tells whether a run that stops with nothing accepted has failed. */
bool outcome_has_goal(const struct options *options);

/* Logs why the run failed, if it did, writes the report, and returns the exit status. `status` is
 * the one that the run would have without these flags. `last` is NULL if mining never began. */
enum exit_status outcome_end(struct outcome *outcome, enum exit_status status,
                             const struct snapshot *last);
