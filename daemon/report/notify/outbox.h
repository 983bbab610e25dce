/* The notices that wait for one webhook, and when to send them. It does no I/O. */
#pragma once

#include "daemon/report/notify/payload.h"

enum {
    /* Notices, which take some 6 MB. A test network can give a thousand blocks in a burst, and each
     * has three. */
    OUTBOX_SIZE = 4096
};

/* What became of one POST. */
struct delivery {
    long status;        /* the HTTP status, or 0 without one */
    double retry_after; /* seconds, or 0 if the receiver named none */
    struct error error; /* "" after a success; it holds no part of the URL */
};

/* Set `notices` to an empty array, which the owner releases, and leave the fields after it zeroed.
 */
struct outbox {
    /* Is told of each notice that is delivered or dropped. It may be NULL. */
    void (*removed)(void *context, const json_t *notice, bool is_dropped);
    void *context;

    json_t *notices;     /* oldest first */
    size_t sending;      /* how many of the first are on their way */
    unsigned failures;   /* in a row */
    double retry_at;     /* when the back-off ends */
    double not_before;   /* when the receiver's Retry-After ends */
    double spaced_until; /* when the service's rate allows the next request */
    uint64_t delivered, dropped;
};

/* Adds a reference to the notice. A full outbox drops its oldest, sparing blocks while it can. A
 * block's notice ends the back-off, but not a wait that the receiver has asked for. */
void outbox_add(struct outbox *outbox, json_t *notice);

/* Returns whether a payload is due. If so, fills in `out`, and outbox_settle must follow. */
bool outbox_take(struct outbox *outbox, enum notify_format format, double now, struct payload *out);

void outbox_settle(struct outbox *outbox, const struct delivery *delivery, double now);
