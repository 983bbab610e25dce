/* The running daemon: the miner on a real loop, with its signals, socket, state and systemd. */
#pragma once

#include "daemon/mining/devices/process/inventory.h"
#include "daemon/report/snapshot.h"

enum service_end {
    SERVICE_STOPPED,
    SERVICE_FAILED,    /* it could not start, and has logged why */
    SERVICE_NO_DEVICE, /* no worker came to be ready */
};

/* The command that runs the service follows it through these, all of which must be set. */
struct service_observer {
    void *context;
    /* Is asked ten times a second. True stops the service as SIGTERM does. */
    bool (*should_stop)(void *context);
    void (*each_second)(void *context, const struct snapshot *snapshot);
    /* Is called once, and returns the process's exit status. `last` is NULL after
     * SERVICE_FAILED. */
    int (*conclude)(void *context, enum service_end end, const struct snapshot *last);
};

struct service_options {
    const struct config_overrides *overrides; /* to read the configuration again */
    bool trace;
    unsigned long stop_after_shares, stop_after_blocks; /* 0 for never */
    struct service_observer observer;
};

/* Takes `config`, and returns what the observer concludes. The process ends after this, and so
 * releases the rest. */
int service_run(struct config *config, const struct inventory *gpus,
                const struct service_options *options);
