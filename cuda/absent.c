/* cuda/worker.h in a build without the CUDA toolkit. */
#include "cuda/worker.h"

bool gpu_worker_list(int descriptor, struct error *error)
{
    (void)descriptor;
    return error_set(error,
                     "this build is CPU-only; build again with \"./dev build --fetch-cuda\"");
}

bool gpu_worker_run(int descriptor, const char *uuid, const char *state_dir, unsigned left_out,
                    struct error *error)
{
    return gpu_worker_tune(descriptor, uuid, state_dir, left_out, error);
}

bool gpu_worker_tune(int descriptor, const char *uuid, const char *state_dir, unsigned seconds,
                     struct error *error)
{
    (void)uuid, (void)state_dir, (void)seconds;
    return gpu_worker_list(descriptor, error);
}

bool gpu_worker_failure_lasts(void)
{
    return false;
}
