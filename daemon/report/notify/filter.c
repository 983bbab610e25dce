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

/* A topic and subject that has changed. Their number is bounded by the kinds of problem, and by the
 * devices and pools that the operator configures. */
struct watched_state {
    enum event_topic topic;
    char subject[2 * CONFIG_NAME_SIZE];
    enum notify_topic audience;
    bool is_in_trouble, is_trouble_told; /* by the latest change, and by the latest notice */
    double last_change, last_passed;
    double not_before; /* a problem has to last until then to be told */
    unsigned passed;   /* notices since the state was last quiet */
    unsigned changes;  /* since the last notice */
    json_t *held;      /* the notice of the latest change, or NULL if it has passed */
};

static void forget_held(struct watched_state *state)
{
    json_decref(state->held);
    state->held = NULL;
    state->changes = 0;
}

static void pass_if_due(const struct notice_filter *filter, struct watched_state *state, double now)
{
    double wait =
        state->passed < BURST ? 0 : fmin(FIRST_WAIT * exp2(state->passed - BURST), LONGEST_WAIT);
    if (!state->held || now < state->last_passed + wait || now < state->not_before)
        return;
    if (state->changes > 1)
        notice_summarize(state->held, state->changes, now - state->last_passed);
    filter->pass(filter->context, state->audience, state->held);
    forget_held(state);
    state->is_trouble_told = state->is_in_trouble;
    state->passed++;
    state->last_passed = now;
}

/* Returns the state that the event changes. */
static struct watched_state *state_of(struct notice_filter *filter, const struct event *event)
{
    struct watched_state wanted = {.topic = event_types[event->kind].topic,
                                   .audience = notice_topic_of(event)};
    text_copy(wanted.subject, sizeof wanted.subject, event->subject ? event->subject : "");
    for (size_t i = 0; i < filter->count; i++) {
        struct watched_state *state = &filter->states[i];
        if (state->topic == wanted.topic && strcmp(state->subject, wanted.subject) == 0)
            return state;
    }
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
    if (!notice_topic_of(event))
        return;
    struct watched_state *state = state_of(filter, event);
    bool is_too_brief = now < state->not_before && !state->is_trouble_told;
    state->is_in_trouble = event->kind == EVENT_PROBLEM;
    state->not_before = state->is_in_trouble ? now + event->problem.patience : 0;
    if (event->kind == EVENT_PROBLEM_ENDED && is_too_brief) {
        forget_held(state);
        return;
    }
    if (now - state->last_change >= QUIET_TIME)
        state->passed = 0;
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
