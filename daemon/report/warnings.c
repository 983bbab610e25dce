#include "daemon/report/warnings.h"

#include "common/clock.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool begins_a_warning(const struct event *event)
{
    return event->kind == EVENT_TASK_OVERDUE || event->kind == EVENT_STORAGE_FAILED ||
           event->kind == EVENT_RECORDS_MISSING || event->kind == EVENT_RELOAD_FAILED ||
           (event->kind == EVENT_RELOADED && event->is_warning);
}

void warnings_end(struct warnings *warnings, enum event_topic topic, const char *subject)
{
    size_t kept = 0;
    for (size_t i = 0; i < warnings->count; i++) {
        const struct warning *warning = &warnings->list[i];
        if (event_types[warning->kind].topic != topic || strcmp(warning->subject, subject) != 0)
            warnings->list[kept++] = *warning;
    }
    warnings->count = kept;
}

static void on_event(void *context, const struct event *event, double now)
{
    (void)now;
    struct warnings *warnings = context;
    const char *subject = event->subject ? event->subject : "";
    warnings_end(warnings, event_types[event->kind].topic, subject);
    if (!begins_a_warning(event))
        return;
    struct warning warning = {.kind = event->kind, .time = clock_unix(), .text = event_text(event)};
    snprintf(warning.subject, sizeof warning.subject, "%s", subject);
    warnings->list = memory_resize(warnings->list, (warnings->count + 1) * sizeof warning);
    warnings->list[warnings->count++] = warning;
}

void warnings_open(struct warnings *warnings)
{
    *warnings = (struct warnings){.subscriber = {.context = warnings, .received = on_event}};
    events_subscribe(&warnings->subscriber);
}

void warnings_close(struct warnings *warnings)
{
    events_unsubscribe(&warnings->subscriber);
    free(warnings->list);
}
