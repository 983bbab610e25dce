/* What `run` tells a person at a terminal: what is about to happen and, until the first share is
 * accepted, whether all is well. */
#pragma once

#include "daemon/mining/devices/process/inventory.h"
#include "daemon/report/snapshot.h"

/* It starts zeroed. */
struct greeting {
    double last_mining;     /* the uptime at which it was last seen mining */
    double seconds_mined;   /* between such sightings */
    double expected_shares; /* how many an average run would have found in that time */
    double next_line;       /* in `seconds_mined`; 0 until the estimate has been given */
    double next_rest_line;  /* the uptime before which a rest is not mentioned again */
};

/* Logs what is mined, on what, and who is paid. */
void greeting_introduce(const struct config *config, const struct inventory *gpus);

/* Logs how long a share and a block should take once that is known, and later that the wait is
 * as expected, or is not. Call it about once a second. */
void greeting_follow(struct greeting *greeting, const struct snapshot *snapshot);
