/* Worker processes on the loop. */
#pragma once

#include "daemon/mining/devices/launcher.h"

#include <uv.h>

/* It outlives the workers. */
struct process_launcher_setup {
    uv_loop_t *loop;
    const char *state_dir;
};

/* Returns a launcher that keeps the pointer `setup`. */
struct launcher process_launcher(struct process_launcher_setup *setup);
