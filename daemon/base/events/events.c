#include "daemon/base/events/events.h"

#include "daemon/base/events/limiter.h"
#include "daemon/base/log.h"

static void write_to_log(void *context, const struct event_line *line)
{
    (void)context;
    if (line->left_out)
        log_event(line->level, event_types[line->kind].name, "%s (%lu similar lines left out)",
                  line->text.message, line->left_out);
    else
        log_event(line->level, event_types[line->kind].name, "%s", line->text.message);
}

static struct event_limiter log_limiter = {.pass = write_to_log};
static struct event_subscriber *subscribers;

void events_subscribe(struct event_subscriber *subscriber)
{
    subscriber->next = subscribers;
    subscribers = subscriber;
}

void events_unsubscribe(struct event_subscriber *subscriber)
{
    struct event_subscriber **link = &subscribers;
    while (*link && *link != subscriber)
        link = &(*link)->next;
    if (*link)
        *link = subscriber->next;
}

void events_publish(const struct event *event, double now)
{
    event_limiter_offer(&log_limiter, event, now);
    for (const struct event_subscriber *each = subscribers; each; each = each->next)
        each->received(each->context, event, now);
}

void events_tick(double now)
{
    event_limiter_tick(&log_limiter, now);
}

void events_flush(void)
{
    event_limiter_flush(&log_limiter);
}
