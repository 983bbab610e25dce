#include "common/memory.h"
#include "test/harness/problem_fixture.h"
#include "test/harness/unit.h"

static void warn(struct snapshot *snapshot, enum event_kind kind, const char *subject)
{
    static struct warning warning;
    warning = (struct warning){.kind = kind, .text = {"the event's words"}};
    snprintf(warning.subject, sizeof warning.subject, "%s", subject);
    snapshot->warnings = &warning;
    snapshot->warning_count = 1;
}

static void fill_the_disk(struct snapshot *snapshot)
{
    warn(snapshot, EVENT_STORAGE_FAILED, "/var/lib/hashwarp");
}

static void corrupt_the_database(struct snapshot *snapshot)
{
    warn(snapshot, EVENT_RECORDS_MISSING, "corrupt database");
}

static void hang_the_disk(struct snapshot *snapshot)
{
    warn(snapshot, EVENT_TASK_OVERDUE, "saving");
}

static void fail_to_reload(struct snapshot *snapshot)
{
    warn(snapshot, EVENT_RELOAD_FAILED, "");
}

static void reload_in_part(struct snapshot *snapshot)
{
    warn(snapshot, EVENT_RELOADED, "");
}

static void refuse_notices(struct snapshot *snapshot)
{
    snapshot->webhooks[0] = (struct webhook_snapshot){.error = "404 Not Found"};
}

static void drop_notices(struct snapshot *snapshot)
{
    snapshot->webhooks[0] = (struct webhook_snapshot){.dropped = 7, .last_drop = snapshot->time};
}

static void test_each_kind_of_daemon_problem_is_shown_and_ends(void **state)
{
    (void)state;
    static const struct problem_case cases[] = {
        {"storage_failed", fill_the_disk, NULL, SEVERITY_WARNING, "event's words", "free space"},
        {"records_missing", corrupt_the_database, NULL, SEVERITY_WARNING, "event's words", "short"},
        {"task_overdue", hang_the_disk, NULL, SEVERITY_WARNING, "event's words", "dmesg"},
        {"reload_failed", fail_to_reload, NULL, SEVERITY_WARNING, "event's words", "fix the file"},
        {"restart_needed", reload_in_part, NULL, SEVERITY_WARNING, "event's words", "restart"},
    };
    problem_fixture_check(&daemon_problems, cases, COUNT_OF(cases));
}

static void test_each_kind_of_webhook_problem_is_shown_and_ends(void **state)
{
    (void)state;
    static const struct problem_case cases[] = {
        {"webhook_failing", refuse_notices, NULL, SEVERITY_WARNING, "404", "notify --test"},
        {"notices_dropped", drop_notices, NULL, SEVERITY_WARNING, "7 of", "the log"},
    };
    problem_fixture_check(&webhook_problems, cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_daemon_problem_is_shown_and_ends),
        cmocka_unit_test(test_each_kind_of_webhook_problem_is_shown_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
