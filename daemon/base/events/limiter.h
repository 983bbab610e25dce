/* Keeps one cause from flooding a reader: each kind, level and subject gets a burst of lines, and
 * then a few a minute. A change of state is delayed by this, but only a later change of the same
 * state drops it. The log has a limiter, and any other consumer of events may have its own. */
#pragma once

#include "daemon/base/events/event.h"

enum {
    EVENT_SUBJECT_SIZE = 96 /* holds a block's hash or a pool's name */
};

/* An event in a form that can be kept. */
struct event_line {
    enum event_kind kind;
    enum log_level level;
    char subject[EVENT_SUBJECT_SIZE]; /* "" if it has none */
    struct error text;
    unsigned long left_out; /* lines of its cause that were dropped since the last that passed */
};

/* Set the first two fields, and leave the rest zeroed. */
struct event_limiter {
    void *context;
    /* Is given each line that passes. It must not call this limiter. */
    void (*pass)(void *context, const struct event_line *line);

    struct cause *causes;
    size_t count;
};

/* Passes the event's line now, holds it for later, or drops and counts it. */
void event_limiter_offer(struct event_limiter *limiter, const struct event *event, double now);

/* Passes the held lines whose turn has come. Call it about once a second, or more often. */
void event_limiter_tick(struct event_limiter *limiter, double now);

/* Passes every held line and releases the limiter's memory. It is then as good as new. */
void event_limiter_flush(struct event_limiter *limiter);
