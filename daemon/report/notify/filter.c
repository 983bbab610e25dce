#include "daemon/report/notify/filter.h"

#include "common/memory.h"
#include "common/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Notices that pass at once: enough for a failure, a recovery, and both once more. */
    BURST = 4,
    /* Seconds before the first summary. The wait doubles with each. */
    FIRST_WAIT = 60,
    /* A cause that never rests then costs 48 notices a day, of the 250 that ntfy.sh allows. */
    LONGEST_WAIT = 30 * 60,
    /* Seconds without a change, after which a state has its burst again. */
    QUIET_TIME = 60 * 60,
};

/* A topic and subject that has been in trouble. Their number is bounded by the devices and pools
 * that the operator configures. */
struct watched_state {
    enum event_topic topic;
    char subject[CONFIG_NAME_SIZE];
    enum event_kind kind; /* of the latest event */
    double last_change, last_passed;
    unsigned passed;  /* notices since the state was last quiet */
    unsigned changes; /* since the last notice */
    json_t *held;     /* the notice of the latest change, or NULL if it has passed */
};

/* These are news only after trouble. */
static bool means_well(enum event_kind kind)
{
    return kind == EVENT_DEVICE_RECOVERED || kind == EVENT_DEVICE_COOLED ||
           kind == EVENT_MINING_ON || kind == EVENT_PAYOUT_GOOD;
}

/* These say something new even when the last event was of their kind. A parked device, on the
 * other hand, fails in the same way each minute. */
static bool is_always_new(enum event_kind kind)
{
    return kind == EVENT_FAILOVER || kind == EVENT_BEST_SHARE;
}

static void pass_if_due(const struct notice_filter *filter, struct watched_state *state, double now)
{
    double wait =
        state->passed < BURST ? 0 : fmin(FIRST_WAIT * exp2(state->passed - BURST), LONGEST_WAIT);
    if (!state->held || now < state->last_passed + wait)
        return;
    if (state->changes > 1)
        notice_summarize(state->held, state->changes, now - state->last_passed);
    filter->pass(filter->context, notice_topic_of(state->kind), state->held);
    json_decref(state->held);
    state->held = NULL;
    state->changes = 0;
    state->passed++;
    state->last_passed = now;
}

/* Returns the state that the event changes, or NULL if the event is no news. */
static struct watched_state *changed_state(struct notice_filter *filter, const struct event *event)
{
    struct watched_state wanted = {.topic = event_types[event->kind].topic};
    text_copy(wanted.subject, sizeof wanted.subject, event->subject ? event->subject : "");
    for (size_t i = 0; i < filter->count; i++) {
        struct watched_state *state = &filter->states[i];
        if (state->topic == wanted.topic && strcmp(state->subject, wanted.subject) == 0)
            return state->kind != event->kind || is_always_new(event->kind) ? state : NULL;
    }
    if (means_well(event->kind))
        return NULL;
    filter->states = memory_resize(filter->states, (filter->count + 1) * sizeof wanted);
    filter->states[filter->count] = wanted;
    return &filter->states[filter->count++];
}

/* A block that gets no answer is sent again and again, and its state changes twice each time. */
static bool is_new_verdict(struct notice_filter *filter, const struct event *event)
{
    if (strcmp(event->block.state, "submitted") == 0)
        return false;
    struct told_block *told = filter->blocks, *end = told + FILTER_BLOCKS;
    while (told < end && strcmp(told->hash, event->subject) != 0)
        told++;
    if (told == end)
        told = &filter->blocks[filter->block_total++ % FILTER_BLOCKS];
    else if (strcmp(told->state, event->block.state) == 0)
        return false;
    text_copy(told->hash, sizeof told->hash, event->subject);
    text_copy(told->state, sizeof told->state, event->block.state);
    return true;
}

void notice_filter_offer(struct notice_filter *filter, const struct event *event, double now)
{
    if (event->kind == EVENT_BLOCK) {
        if (!is_new_verdict(filter, event))
            return;
        json_t *notice = notice_from_event(event);
        filter->pass(filter->context, NOTIFY_BLOCK, notice);
        json_decref(notice);
        return;
    }
    struct watched_state *state =
        notice_topic_of(event->kind) ? changed_state(filter, event) : NULL;
    if (!state)
        return;
    if (now - state->last_change >= QUIET_TIME)
        state->passed = 0;
    state->kind = event->kind;
    state->last_change = now;
    state->changes++;
    json_decref(state->held);
    state->held = notice_from_event(event);
    pass_if_due(filter, state, now);
}

void notice_filter_tick(struct notice_filter *filter, double now)
{
    for (size_t i = 0; i < filter->count; i++)
        pass_if_due(filter, &filter->states[i], now);
}

void notice_filter_free(struct notice_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++)
        json_decref(filter->states[i].held);
    free(filter->states);
}
