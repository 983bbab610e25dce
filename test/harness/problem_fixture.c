#include "test/harness/problem_fixture.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/base/events/events.h"
#include "daemon/report/json.h"
#include "daemon/report/monitoring/metrics.h"
#include "daemon/report/notify/filter.h"
#include "daemon/report/problems/watch.h"
#include "daemon/report/summary.h"
#include "daemon/report/terminal/status_text.h"
#include "test/harness/unit.h"

#include <stdlib.h>
#include <string.h>

enum {
    LATER = 100 /* seconds, which outlast any kind's patience */
};

void problem_fixture_heal(struct snapshot *snapshot)
{
    *snapshot = (struct snapshot){
        .state = "mining",
        .strategy = "failover",
        .time = PROBLEM_FIXTURE_TIME,
        .device_count = 2,
        .devices = {{.id = "gpu0", .kind = "cuda", .state = "mining", .usable = true},
                    {.id = "gpu1", .kind = "cuda", .state = "mining", .usable = true}},
        .pool_count = 2,
        .pools = {{.name = "main", .protocol = "stratum1", .state = "mining", .up = true},
                  {.name = "backup", .protocol = "node", .state = "ready", .up = true}},
        .webhook_count = 1,
        .problems = snapshot->problems,
    };
    snapshot->pools[0].active = true;
}

void problem_fixture_take_down(struct pool_snapshot *pool, const char *reason)
{
    pool->state = "down";
    pool->up = pool->active = false;
    pool->failure = failure_make(FAILURE_UNREACHABLE, NULL, "%s", reason);
    text_copy(pool->reason, sizeof pool->reason, reason);
}

static void write_line(void *out, enum tone tone, const char *text)
{
    (void)tone;
    fprintf(out, "%s\n", text);
}

/* Returns what status and top print, and then the metrics. The caller frees it. */
static char *show(const struct snapshot *snapshot)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    json_t *status = status_to_json(snapshot);
    status_text_overview(&(struct text_sink){out, write_line}, status);
    json_decref(status);
    metrics_write(out, snapshot);
    fclose(out);
    return text;
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    return strcmp(status_text_text(object, key), text) == 0;
}

/* Returns the last item of the list whose `key` is `kind`, or NULL. */
static const json_t *item_of_kind(const json_t *list, const char *key, const char *kind)
{
    for (size_t i = json_array_size(list); i--;)
        if (has_text(json_array_get(list, i), key, kind))
            return json_array_get(list, i);
    return NULL;
}

static void check_views(const struct snapshot *snapshot, const struct problem_case *wanted,
                        const struct problem *problem)
{
    json_t *status = status_to_json(snapshot);
    const json_t *item = item_of_kind(json_object_get(status, "problems"), "kind", wanted->kind);
    assert_true(wanted->subject ? has_text(item, "subject", wanted->subject)
                                : json_is_null(json_object_get(item, "subject")));
    assert_string_equal(status_text_text(item, "severity"), severity_name(wanted->severity));
    assert_contains(status_text_text(item, "cause"), wanted->cause);
    assert_contains(status_text_text(item, "advice"), wanted->advice);
    assert_near(status_text_number(item, "since"), problem->since, 0);
    json_dumpf(item, stdout, JSON_COMPACT); /* for support/problems.py */
    putchar('\n');
    json_decref(status);

    struct error sample, summary;
    error_format(&sample, "hashwarp_problem{kind=\"%s\",subject=\"%s\",severity=\"%s\"} 1",
                 wanted->kind, problem->subject, severity_name(wanted->severity));
    char *text = show(snapshot);
    assert_contains(text, problem->title);
    assert_contains(text, problem->cause.message);
    assert_contains(text, problem->advice.message);
    assert_contains(text, sample.message);
    free(text);
    status_summarize(snapshot, &summary);
    assert_contains(summary.message, snapshot->problems.items->title);
}

static void check_log(const struct problem *problem)
{
    struct log_event lines[LOG_RECENT];
    const char *words =
        problem->kind->telling == TELL_ALL ? problem->title : problem->advice.message;
    char start[60];
    snprintf(start, sizeof start, "%.59s", words);
    for (size_t i = log_recent(lines); i--;)
        if (strstr(lines[i].text, start))
            return;
    fail_msg("%s is not logged", problem->kind->name);
}

static void on_event(void *filter, const struct event *event, double now)
{
    notice_filter_offer(filter, event, now);
}

static void on_notice(void *notices, enum notify_topic topic, json_t *notice)
{
    (void)topic;
    json_array_append(notices, notice);
}

static void check_case(const struct problem_case *wanted)
{
    static struct snapshot snapshot;
    json_t *notices = json_array();
    struct notice_filter filter = {.context = notices, .pass = on_notice};
    struct event_subscriber subscriber = {.context = &filter, .received = on_event};
    events_subscribe(&subscriber);
    problem_fixture_heal(&snapshot);
    problems_review(&snapshot, 0);
    assert_int_equal(snapshot.problems.count, 0);

    wanted->spoil(&snapshot);
    problems_review(&snapshot, 0);
    const struct problem *found = problems_latest(&snapshot.problems, wanted->kind);
    if (!found) {
        fail_msg("%s is not found", wanted->kind);
        return;
    }
    struct problem problem = *found;
    check_views(&snapshot, wanted, &problem);
    if (problem.kind->telling != TELL_NOTHING)
        check_log(&problem);

    bool is_sent = problem.kind->telling != TELL_NOTHING && problem.family->topic;
    problems_review(&snapshot, LATER);
    notice_filter_tick(&filter, LATER);
    const json_t *notice = item_of_kind(notices, "kind", wanted->kind);
    assert_int_equal(notice != NULL, is_sent);
    if (is_sent) {
        assert_contains(notice_text(notice), problem.cause.message);
        assert_string_equal(status_text_text(notice, "advice"), problem.advice.message);
    }

    json_array_clear(notices);
    problem_fixture_heal(&snapshot);
    problems_review(&snapshot, LATER);
    assert_int_equal(snapshot.problems.count, 0);
    char *text = show(&snapshot);
    assert_null(strstr(text, problem.title));
    assert_null(strstr(text, "hashwarp_problem{"));
    free(text);
    assert_int_equal(item_of_kind(notices, "problem", wanted->kind) != NULL, is_sent);

    events_unsubscribe(&subscriber);
    events_flush();
    notice_filter_free(&filter);
    json_decref(notices);
}

void problem_fixture_check(const struct problem_family *family, const struct problem_case *cases,
                           size_t count)
{
    static char manual[1 << 16];
    FILE *file = fopen("../docs/troubleshooting.md", "r");
    assert_non_null(file);
    manual[fread(manual, 1, sizeof manual - 1, file)] = '\0';
    fclose(file);
    for (size_t i = 0; i < family->kind_count; i++) {
        struct error row;
        error_format(&row, "| `%s` |", family->kinds[i].name);
        if (!strstr(manual, row.message))
            fail_msg("docs/troubleshooting.md has no row %s", row.message);
        size_t tried = 0;
        for (size_t j = 0; j < count; j++)
            tried += strcmp(cases[j].kind, family->kinds[i].name) == 0;
        if (!tried)
            fail_msg("%s has no case", family->kinds[i].name);
    }
    for (size_t i = 0; i < count; i++)
        check_case(&cases[i]);
}
