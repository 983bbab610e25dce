/* Where events are published: to the log, whose latest lines status and top show, and to whoever
 * subscribes. Like the log, this belongs to the process, and only the loop's thread may call it.
 * Every `now` is on the caller's clock, which may be a simulation's. */
#pragma once

#include "daemon/base/events/event.h"

/* The owner sets the first two fields, and keeps the struct in place while it is subscribed. */
struct event_subscriber {
    void *context;
    /* Is given every event, whatever the log's level and limit. It is called in the midst of the
     * publisher's work, so it must call nothing of the miner's and nothing in this file. */
    void (*received)(void *context, const struct event *event, double now);
    struct event_subscriber *next;
};

/* These begin and end a subscription. */
void events_subscribe(struct event_subscriber *subscriber);
void events_unsubscribe(struct event_subscriber *subscriber);

/* Logs the event, within the limit for its kind and subject, and gives it to each subscriber. */
void events_publish(const struct event *event, double now);

/* The same with the fields in line: PUBLISH(now, EVENT_POOL_DOWN, name, .reason = why). */
#define PUBLISH(now, ...) events_publish(&(struct event){.kind = __VA_ARGS__}, now)

/* Logs the changes of state that the limit has delayed, as their turn comes. */
void events_tick(double now);

/* Logs all of those at once, and forgets the limits. It is for the end of a run. */
void events_flush(void);
