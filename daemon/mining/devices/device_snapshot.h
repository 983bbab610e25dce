/* What a device tells about itself. The units are those of daemon/report/snapshot.h. */
#pragma once

#include "common/error.h"
#include "common/worker/message.h"
#include "daemon/mining/meter.h"
#include "daemon/mining/verdict.h"

struct device_snapshot {
    char id[DEVICE_ID_SIZE]; /* "gpu0" or "cpu", as `pause` takes it */
    const char *kind;        /* "cuda" or "cpu" */
    int index;               /* in nvidia-smi's order; -1 for the CPU */
    const char *state; /* "starting", "mining", "idle", "paused", "hot", "failed" or "parked" */
    bool usable;       /* neither failed nor parked */
    char reason[REASON_SIZE]; /* why it is not mining, or until when */
    bool is_parked, is_hot;
    char failure[REASON_SIZE]; /* the cause of its latest failure, even one that is over; or "" */
    char heat[REASON_SIZE];    /* why it rests, or why its heat limit is not kept; or "" */
    double failure_age, hardware_error_age; /* of the latest of each */
    double retry_in;                        /* after a failure; infinite if retrying is of no use */
    char kernel_failure[REASON_SIZE];       /* which variant is left out, and why; or "" */
    double kernel_retry_in;
    char name[DEVICE_NAME_SIZE], uuid[DEVICE_UUID_SIZE], variant[VARIANT_NAME_SIZE];
    bool is_paused;      /* by `pause`; the state is "paused" outside the mining hours too */
    double paused_until; /* Unix; NAN unless that state ends by itself */
    int pid;             /* 0 without a process */
    unsigned duty;
    struct rates rates;
    struct share_totals totals;
    uint64_t hits; /* that proved right, shares or not */
    uint64_t hardware_errors, restarts;
    struct sensors sensors;
    double energy_joules; /* in this run */
    double joules_per_gigahash;
    double switch_time; /* from the last change of job to the first report of hashes on it */
};
