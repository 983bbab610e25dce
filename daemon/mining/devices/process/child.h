/* A worker process: this program run again, with one end of a socket pair. */
#pragma once

#include "common/error.h"

#include <stdint.h>
#include <sys/types.h>

enum {
    CHILD_START_TIME = 60 /* seconds that a command allows the driver to start and to compile */
};

struct child {
    pid_t pid;      /* 0 once it has been reaped */
    int descriptor; /* non-blocking, for common/worker/message.h; -1 once closed */
};

/* Each of these starts a process in one role of daemon/commands/worker.c. The process is killed
 * when the calling thread ends. */
bool child_start_list(struct child *out, struct error *error);
bool child_start_gpu(struct child *out, const char *uuid, const char *state_dir, uint32_t left_out,
                     struct error *error);
bool child_start_tune(struct child *out, const char *uuid, const char *state_dir, unsigned seconds,
                      struct error *error);
bool child_start_cpu(struct child *out, unsigned threads, struct error *error);

/* Closes the descriptor and sends SIGKILL. A worker has nothing to save. */
void child_kill(struct child *child);

/* Returns, without waiting, whether the process is gone. If it went just now, `how` says how. */
bool child_reap(struct child *child, struct error *how);

/* Kills the process, and waits for it a second at most: one inside a hung driver may never die. */
void child_stop(struct child *child);
