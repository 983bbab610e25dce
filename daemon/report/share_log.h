/* A JSON Lines file of shares (docs/state.md), appended to off the loop. */
#pragma once

#include "daemon/mining/job.h"
#include "daemon/mining/verdict.h"

#include <uv.h>

enum {
    /* Bytes of lines that wait for a full or hung disk. Later ones are dropped, and counted.
     * It is some 2,000 shares, or hours at a pool's usual rate. */
    SHARE_LOG_BACKLOG = 1024 * 1024
};

/* Starts, moves or (with "") ends the log, and returns the one to use from now on. NULL stands for
 * no log, in every function here. The lines that wait move with it, unless it is stuck in a write.
 * A log that ends makes a last attempt at them, and the loop runs until that is done. */
struct share_log *share_log_set(struct share_log *log, uv_loop_t *loop, const char *path);

/* Adds the line of one share. `reason` may be NULL. */
void share_log_add(struct share_log *log, const char *pool, const struct share *share,
                   enum verdict verdict, const char *reason);

/* Tries the file again. After a failure, no line is written until this is called. */
void share_log_retry(struct share_log *log);
