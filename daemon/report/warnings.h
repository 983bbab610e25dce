/* The troubles that still stand and that no device's or pool's state shows, such as a full disk or
 * a failed reload. In the log they would scroll away, and status would say that all is well. */
#pragma once

#include "daemon/base/events/events.h"

struct warning {
    enum event_kind kind;
    char subject[CONFIG_PATH_SIZE]; /* "" if the event has none */
    double time;                    /* Unix */
    struct error text;
};

/* Keep it in place from warnings_open to warnings_close. */
struct warnings {
    struct event_subscriber subscriber;
    struct warning *list; /* oldest first; at most one for a topic and subject */
    size_t count;
};

void warnings_open(struct warnings *warnings);

/* Ends the warning about a topic's subject. It is for a file that is no longer used, of which no
 * event will speak again. */
void warnings_end(struct warnings *warnings, enum event_topic topic, const char *subject);

void warnings_close(struct warnings *warnings);
