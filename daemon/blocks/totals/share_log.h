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

/* Opens a log, and touches no file yet. */
struct share_log *share_log_open(uv_loop_t *loop, const char *path);

/* Returns the log that writes to `path` from now on. That is `log` itself, with the lines that
 * still wait, unless it is stuck in a write: it is then closed, and a new one takes its place. */
struct share_log *share_log_move(struct share_log *log, const char *path);

/* Adds the line of one share. `reason` may be NULL. */
void share_log_add(struct share_log *log, const char *pool, const struct share *share,
                   enum verdict verdict, const char *reason);

/* Tries the file again. After a failure, no line is written until this is called. */
void share_log_retry(struct share_log *log);

/* Makes a last attempt at what waits, then frees the log. The loop runs until that is done. */
void share_log_close(struct share_log *log);
