#include "daemon/report/problems/watch.h"

#include "common/text/units.h"
#include "daemon/base/events/events.h"

#include <math.h>
#include <string.h>

static bool has_same_subject(const struct problem *a, const struct problem *b)
{
    return a->family == b->family && strcmp(a->subject, b->subject) == 0 &&
           strcmp(a->label, b->label) == 0;
}

static const struct problem *find_same(const struct problem_list *list,
                                       const struct problem *problem)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kind == problem->kind && has_same_subject(&list->items[i], problem))
            return &list->items[i];
    return NULL;
}

/* A failed device that is then parked has not recovered. */
static bool has_given_way(const struct problem *ended, const struct problem_list *after)
{
    for (size_t i = 0; i < after->count; i++) {
        const struct problem *other = &after->items[i];
        if (other->kind->ending && other->kind->ending == ended->kind->ending &&
            has_same_subject(other, ended))
            return true;
    }
    return false;
}

/* Nor has one that a reload has taken away. */
static bool still_exists(const struct problem *ended, const struct snapshot *snapshot)
{
    struct problem named = {.family = ended->family};
    for (size_t index = 0; ended->family->name(snapshot, index, &named); index++)
        if (has_same_subject(&named, ended))
            return true;
    return false;
}

static void publish(enum event_kind event, const char *name, const char *title,
                    const struct problem *problem, double now)
{
    const struct problem_kind *kind = problem->kind;
    if (kind->telling == TELL_NOTHING)
        return;
    /* Kinds that have one ending, as a device's failure and its parking do, are one state. */
    struct error state;
    error_format(&state, "%s %s", kind->ending ? kind->ending->name : kind->name, problem->label);
    PUBLISH(
        now, event, state.message, event == EVENT_PROBLEM ? problem->cause.message : NULL,
        .problem = {.name = name,
                    .kind = kind->name,
                    .severity = severity_name(problem->severity),
                    .subject = problem->subject,
                    .label = problem->label,
                    .title = title,
                    .advice = problem->advice.message,
                    .topic = problem->family->topic,
                    .patience = kind->patience,
                    .level = kind->severity == SEVERITY_ERROR ? LOG_LEVEL_ERROR : LOG_LEVEL_WARNING,
                    .is_logged = kind->telling == TELL_ADVICE});
}

static void publish_end(const struct problem *problem, const struct snapshot *snapshot, double now)
{
    const struct problem_ending *ending = problem->kind->ending;
    struct error title;
    if (ending && still_exists(problem, snapshot)) {
        problem_phrase(title.message, problem, ending->title);
        publish(EVENT_PROBLEM_ENDED, ending->name, title.message, problem, now);
    } else {
        error_format(&title, "resolved after %s: %s",
                     units_duration(fmax(snapshot->time - problem->since, 0)).text, problem->title);
        publish(EVENT_PROBLEM_ENDED, "problem_ended", title.message, problem, now);
    }
}

void problems_review(struct snapshot *snapshot, double now)
{
    struct problem_list before = snapshot->problems, after = {0};
    problems_find(&after, snapshot);
    for (size_t i = 0; i < before.count; i++)
        if (!find_same(&after, &before.items[i]) && !has_given_way(&before.items[i], &after))
            publish_end(&before.items[i], snapshot, now);
    for (size_t i = 0; i < after.count; i++) {
        struct problem *problem = &after.items[i];
        const struct problem *old = find_same(&before, problem);
        if (!old)
            publish(EVENT_PROBLEM, problem->kind->name, problem->title, problem, now);
        else if (problem->since == snapshot->time) /* its finder does not know when it began */
            problem->since = old->since;
    }
    problems_free(&before);
    snapshot->problems = after;
}
