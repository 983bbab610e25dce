/* The submitted shares that await the pool's reply, in the order sent. It starts zeroed. */
#pragma once

#include "daemon/sources/source.h"

enum {
    /* Seconds. A pool may call a share stale a moment before it sends the job that shows why. */
    PENDING_JOB_WAIT = 2
};

/* What a pool has said of a share that it did not accept. */
struct refusal {
    const char *reason;
    const char *reply; /* the whole message */
    bool claims_stale;
};

struct pending_share {
    uint64_t id; /* the request's id or sequence number */
    double sent;
    struct share share;
    struct pending_share *next;
};

struct pending {
    struct pending_share *oldest, *newest;
    size_t count;
    struct disputed_share *disputed; /* called stale, though their jobs have not ended */
};

/* Keeps a copy of `share`, which has been sent under `id`. */
void pending_add(struct pending *pending, uint64_t id, const struct share *share, double now);

/* Returns the share that has this id, or NULL. */
const struct pending_share *pending_find(const struct pending *pending, uint64_t id);

/* Gives the listener the pool's verdict, and forgets the share. Fails if no share has this id. */
bool pending_settle(struct pending *pending, const struct source_listener *listener, uint64_t id,
                    enum verdict verdict, const char *reason, const char *reply, double now);

/* Tells whether the pool has ended the job with this token. */
struct job_check {
    const void *jobs;
    bool (*has_ended)(const void *jobs, uint64_t token);
};

/* Settles the share with this id, which must be pending, and which the pool has refused. It is
 * stale if its job has ended, and rejected if not, whatever the pool calls it. But where the pool
 * calls it stale, the verdict waits for up to PENDING_JOB_WAIT, in case the end of its job is still
 * on its way. */
void pending_refuse(struct pending *pending, const struct source_listener *listener, uint64_t id,
                    const struct refusal *refusal, struct job_check check, double now);

/* Gives those waiting verdicts that are due. With INFINITY for `now`, all are. */
void pending_resolve(struct pending *pending, const struct source_listener *listener,
                     struct job_check check, double now);

/* Gives up, as unanswered, the shares sent before `deadline`, and returns whether there were any.
 * INFINITY empties and frees all. */
bool pending_expire(struct pending *pending, const struct source_listener *listener,
                    double deadline, const char *reason);
