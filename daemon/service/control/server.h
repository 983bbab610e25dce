/* The Unix socket: one JSON request a line, and one JSON reply. */
#pragma once

#include "common/error.h"
#include "daemon/report/snapshot.h"

#include <uv.h>

struct control_pending;

/* What a client may ask of the daemon. `device` is NULL for all. `message` starts empty, and gets
 * the error, or on success perhaps a remark for the user. */
struct control_actions {
    void *context;
    /* `seconds` is infinite for a pause that lasts, and 0 resumes. */
    bool (*pause)(void *context, const char *device, double seconds, struct error *message);
    bool (*switch_pool)(void *context, const char *pool, struct error *message);

    /* Takes its time, and then calls control_finish. */
    void (*reload)(void *context, struct control_pending *pending);
};

/* Creates the socket's folder, and replaces a stale socket. If a daemon listens at `path`, it fails
 * or, with `may_number`, listens at PATH.2 or the next number that is free. */
struct control_server *control_open(uv_loop_t *loop, const char *path, bool may_number,
                                    struct snapshot_source snapshots,
                                    const struct control_actions *actions, struct error *error);

/* Returns the path at which it listens. */
const char *control_path(const struct control_server *server);

/* Answers a reload. Call it exactly once for each, also when its client or the server has gone.
 * `message` is the error, or on success a remark for the user, or "". */
void control_finish(struct control_pending *pending, bool succeeded, const char *message);

/* Closes and removes the socket. The memory is freed once the loop has run. */
void control_close(struct control_server *server);
