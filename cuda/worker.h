/* The roles of a process that loads the CUDA driver. Each speaks common/worker/message.h on
 * `descriptor`; the caller reports a failure. In a CPU-only build each fails, and says so. */
#pragma once

#include "common/error.h"

/* Sends a DEVICE for each GPU, in nvidia-smi's order. Fails with the exact cause if there is none.
 */
bool gpu_worker_list(int descriptor, struct error *error);

/* Mines until the daemon's end closes. Tuning results are kept in `state_dir`, unless it is "".
 * `left_out` is 0, or the variants of an earlier worker's LEFT_OUT, which this one does not run. */
bool gpu_worker_run(int descriptor, const char *uuid, const char *state_dir, unsigned left_out,
                    struct error *error);

/* Times the variants for about `seconds` in all, sends a TIMING for each, stores the result, and
 * sends a READY for each winner: with version rolling, then without. */
bool gpu_worker_tune(int descriptor, const char *uuid, const char *state_dir, unsigned seconds,
                     struct error *error);

/* After one of these has failed, returns whether it always will with this card and driver. */
bool gpu_worker_failure_lasts(void);
