/* How a device gets a worker. The daemon's workers are processes (process/process_launcher.h), and
 * the simulation has its own. */
#pragma once

#include "common/worker/message.h"

/* These are called from the loop only, never from inside a launcher's function. Either may kill the
 * worker. */
struct worker_listener {
    void *context;
    void (*received)(void *context, const struct message *message, double now);
    void (*lost)(void *context, const char *reason, double now);
};

struct launcher {
    void *context;

    /* Starts a worker for the GPU of this UUID or, if that is "", for `threads` of the CPU. A GPU's
     * worker does not run the variants in `left_out` (see struct left_out). It returns the worker
     * and sets `pid`, or returns NULL. */
    void *(*start)(void *context, const char *uuid, unsigned threads, uint32_t left_out,
                   const struct worker_listener *listener, int *pid, struct error *error);

    /* Sends without waiting. A failure shows later, as `lost` or as silence. */
    void (*send)(void *worker, const struct message *message);

    /* Kills the worker. No callback follows. */
    void (*kill)(void *worker);

    /* If a worker that was killed is gone, this says how it went, frees it and returns true. */
    bool (*reap)(void *worker, struct error *how);

    /* Frees a worker that was killed, whether it is gone or not. */
    void (*abandon)(void *worker);
};
