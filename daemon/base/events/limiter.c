#include "daemon/base/events/limiter.h"

#include "common/memory.h"
#include "common/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Enough lines to tell the whole story of a device that fails until it is parked. */
    BURST = 10,
    /* Seconds a line once the burst is spent, so a cause that never stops costs 4,320 a day. */
    SPACING = 20,
    /* Well above every kind for every device and pool. Only a run of blocks comes to it. */
    MAX_CAUSES = 2048,
};

/* A kind, level and subject. */
struct cause {
    enum event_kind kind;
    enum log_level level;
    char subject[EVENT_SUBJECT_SIZE];
    double busy_until; /* each line that passes moves this on by SPACING */
    unsigned long left_out;
    struct error *held; /* the text of a change of state that waits its turn, or NULL */
};

static enum event_topic topic_of(const struct cause *cause)
{
    return event_types[cause->kind].topic;
}

static bool has_turn(const struct cause *cause, double now)
{
    return cause->busy_until <= now + (BURST - 1) * SPACING;
}

static void pass_held(const struct event_limiter *limiter, struct cause *cause, double now)
{
    struct event_line line = {cause->kind, cause->level, "", *cause->held, cause->left_out};
    memcpy(line.subject, cause->subject, sizeof line.subject);
    free(cause->held);
    cause->held = NULL;
    cause->left_out = 0;
    /* A line that release() lets out before its turn must not put the next turn off. */
    cause->busy_until = fmin(fmax(cause->busy_until, now) + SPACING, now + BURST * SPACING);
    limiter->pass(limiter->context, &line);
}

/* A held line that speaks for all subjects is older than those of single ones, so it goes first. */
static void release(const struct event_limiter *limiter, struct cause *cause, double now)
{
    for (struct cause *other = limiter->causes; other < limiter->causes + limiter->count; other++)
        if (other != cause && other->held && !*other->subject && topic_of(other) == topic_of(cause))
            pass_held(limiter, other, now);
    pass_held(limiter, cause, now);
}

static void drop_held(struct cause *cause)
{
    free(cause->held);
    cause->held = NULL;
    cause->left_out++;
}

/* Finds the cause or makes it, in the place of one that is forgotten if there is one. */
static struct cause *find_cause(struct event_limiter *limiter, const struct cause *wanted,
                                double now)
{
    struct cause *idlest = NULL;
    for (size_t i = 0; i < limiter->count; i++) {
        struct cause *cause = &limiter->causes[i];
        if (cause->kind == wanted->kind && cause->level == wanted->level &&
            strcmp(cause->subject, wanted->subject) == 0)
            return cause;
        if (!idlest || cause->busy_until < idlest->busy_until)
            idlest = cause;
    }
    bool is_forgotten = idlest && idlest->busy_until <= now && !idlest->left_out;
    if (!is_forgotten && limiter->count < MAX_CAUSES) {
        limiter->causes = memory_resize(limiter->causes, ++limiter->count * sizeof *wanted);
        idlest = &limiter->causes[limiter->count - 1];
    } else if (idlest->held) {
        release(limiter, idlest, now);
    }
    *idlest = *wanted;
    return idlest;
}

void event_limiter_offer(struct event_limiter *limiter, const struct event *event, double now)
{
    struct cause wanted = {.kind = event->kind, .level = event_level(event), .busy_until = now};
    text_copy(wanted.subject, sizeof wanted.subject, event->subject ? event->subject : "");
    struct cause *cause = find_cause(limiter, &wanted, now);
    if (topic_of(cause) == TOPIC_NONE && !has_turn(cause, now)) {
        cause->left_out++;
        return;
    }
    for (struct cause *other = limiter->causes; other < limiter->causes + limiter->count; other++)
        if (other->held && topic_of(other) == topic_of(cause) &&
            (!*cause->subject || strcmp(other->subject, cause->subject) == 0))
            drop_held(other);
    struct error text = event_text(event);
    cause->held = memory_copy(&text, sizeof text);
    if (has_turn(cause, now))
        release(limiter, cause, now);
}

void event_limiter_tick(struct event_limiter *limiter, double now)
{
    for (size_t i = 0; i < limiter->count; i++)
        if (limiter->causes[i].held && has_turn(&limiter->causes[i], now))
            release(limiter, &limiter->causes[i], now);
}

void event_limiter_flush(struct event_limiter *limiter)
{
    event_limiter_tick(limiter, INFINITY);
    free(limiter->causes);
    limiter->causes = NULL;
    limiter->count = 0;
}
