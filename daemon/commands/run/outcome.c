#include "daemon/commands/run/outcome.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/base/log.h"
#include "daemon/report/json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    MAX_LISTED = 1000 /* in each list, which keeps a long run's report within a few megabytes */
};

static const struct fault_type {
    enum event_kind kind;
    const char *list;
    enum exit_status strict_status;
    const char *description;
} fault_types[] = {
    {EVENT_LOGIN_REFUSED, "refused_logins", EXIT_LOGIN_REFUSED, "allows no log-in"},
    {EVENT_SHARE_REJECTED, "rejections", EXIT_SHARE_REJECTED, "rejected a share"},
    {EVENT_PROTOCOL_BREACH, "breaches", EXIT_PROTOCOL_BREACH, "broke the protocol"},
    /* A share may cross a new job on its way to any pool. */
    {EVENT_SHARE_STALE, "stale_shares", EXIT_DONE, NULL},
};

static json_t *printable(const char *text)
{
    char clean[2 * ERROR_SIZE];
    return json_string(text_copy(clean, sizeof clean, text ? text : ""));
}

static void note_fault(struct outcome *outcome, const struct fault_type *type,
                       const struct event *event)
{
    if (outcome->options->strict && !outcome->fault_status && type->strict_status) {
        outcome->fault_status = type->strict_status;
        error_format(&outcome->fault, "--strict: pool %s %s: %s", event->subject, type->description,
                     event->reason ? event->reason : "");
    }
    if (!outcome->report)
        return;
    json_t *list = json_object_get(outcome->faults, type->list);
    if (json_array_size(list) == MAX_LISTED)
        outcome->omitted++;
    else
        json_array_append_new(list, json_pack("{sf so so so}", "time", clock_unix(), "pool",
                                              printable(event->subject), "reason",
                                              printable(event->reason), "message",
                                              printable(event->message)));
}

static void on_event(void *context, const struct event *event, double now)
{
    (void)now;
    for (size_t i = 0; i < COUNT_OF(fault_types); i++)
        if (event->kind == fault_types[i].kind)
            note_fault(context, &fault_types[i], event);
}

bool outcome_begin(struct outcome *outcome, const struct options *options, struct error *error)
{
    *outcome = (struct outcome){
        .options = options,
        .deadline = options->time_limit > 0 ? clock_now() + options->time_limit : INFINITY,
        .subscriber = {.context = outcome, .received = on_event},
    };
    if (options->report) {
        outcome->report = strcmp(options->report, "-") == 0 ? stdout : fopen(options->report, "we");
        if (!outcome->report)
            return error_set(error, "--report: cannot write %s: %s", options->report,
                             strerror(errno));
    }
    outcome->faults = json_object();
    for (size_t i = 0; i < COUNT_OF(fault_types); i++)
        json_object_set_new(outcome->faults, fault_types[i].list, json_array());
    events_subscribe(&outcome->subscriber);
    return true;
}

void outcome_follow(struct outcome *outcome, const struct snapshot *snapshot)
{
    if (!outcome_has_goal(outcome->options) || outcome->fault_status)
        return;
    for (size_t i = 0; i < snapshot->pool_count; i++)
        if (!snapshot->pools[i].is_retry_useless)
            return;
    const struct pool_snapshot *first = snapshot->pools;
    outcome->fault_status = EXIT_BAD_CONFIG;
    error_format(&outcome->fault,
                 "the goal cannot be reached, and trying again is of no use: pool %s: %s; %s",
                 first->name, first->failure.reason, failure_advice(&first->failure));
}

bool outcome_is_settled(const struct outcome *outcome)
{
    return outcome->fault_status || clock_now() >= outcome->deadline;
}

bool outcome_has_goal(const struct options *options)
{
    return options->strict || options->stop_after_shares || options->stop_after_blocks;
}

/* With both counts given, the run stops at either, so either will do. */
static bool check_goal(const struct options *options, const struct share_totals *totals,
                       struct error *error)
{
    uint64_t shares = totals->shares[VERDICT_ACCEPTED];
    if (!outcome_has_goal(options) ||
        (options->stop_after_shares && shares >= options->stop_after_shares) ||
        (options->stop_after_blocks && totals->blocks >= options->stop_after_blocks))
        return true;
    if (options->stop_after_blocks)
        return error_set(error, "the goal was not reached: %" PRIu64 " of %lu blocks were accepted",
                         totals->blocks, options->stop_after_blocks);
    if (options->stop_after_shares)
        return error_set(error, "the goal was not reached: %" PRIu64 " of %lu shares were accepted",
                         shares, options->stop_after_shares);
    return shares || error_set(error, "no share was accepted");
}

static bool write_report(const struct outcome *outcome, enum exit_status status, const char *reason,
                         const struct snapshot *last)
{
    json_t *report = last ? status_to_json(last) : json_pack("{si}", "format", STATUS_FORMAT);
    json_object_set_new(report, "exit_status", json_integer(status));
    json_object_set_new(report, "exit_reason", json_string(reason));
    json_object_update(report, outcome->faults);
    json_object_set_new(report, "omitted", json_integer(outcome->omitted));
    command_write_json(outcome->report, report);
    bool is_written = fflush(outcome->report) == 0 && !ferror(outcome->report);
    return (outcome->report == stdout || fclose(outcome->report) == 0) && is_written;
}

enum exit_status outcome_end(struct outcome *outcome, enum exit_status status,
                             const struct snapshot *last)
{
    events_unsubscribe(&outcome->subscriber);
    struct error reason = {""};
    if (status != EXIT_DONE) {
        error_format(&reason, "mining could not %s; standard error says why",
                     last ? "go on" : "begin");
    } else if (outcome->fault_status) {
        status = outcome->fault_status;
        reason = outcome->fault;
        log_error("%s", reason.message);
    } else if (!check_goal(outcome->options, &last->totals, &reason)) {
        status = EXIT_GOAL_MISSED;
        log_error("%s", reason.message);
    }
    if (outcome->report && !write_report(outcome, status, reason.message, last)) {
        log_error("--report: cannot write %s: %s", outcome->options->report, strerror(errno));
        status = status ? status : EXIT_FAILED;
    }
    json_decref(outcome->faults);
    return status;
}
