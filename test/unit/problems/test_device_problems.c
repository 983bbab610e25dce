#include "common/memory.h"
#include "daemon/base/events/events.h"
#include "daemon/report/problems/watch.h"
#include "test/harness/problem_fixture.h"
#include "test/harness/unit.h"

#include <math.h>

static void fail_once(struct snapshot *snapshot)
{
    snapshot->devices[1] = (struct device_snapshot){
        .id = "gpu1", .kind = "cuda", .state = "failed", .failure = "the worker hung"};
}

static void park(struct snapshot *snapshot)
{
    fail_once(snapshot);
    snapshot->devices[1].is_parked = true;
    snapshot->devices[1].retry_in = 42;
}

static void park_for_good(struct snapshot *snapshot)
{
    park(snapshot);
    snapshot->devices[1].retry_in = INFINITY;
}

static void restart(struct snapshot *snapshot)
{
    fail_once(snapshot);
    snapshot->devices[1].usable = true;
    snapshot->devices[1].failure_age = 600;
}

static void lose_sensor(struct snapshot *snapshot)
{
    snprintf(snapshot->devices[0].heat, REASON_SIZE, "the limit of 85 C");
}

static void overheat(struct snapshot *snapshot)
{
    lose_sensor(snapshot);
    snapshot->devices[0].is_hot = true;
}

static void compute_wrongly(struct snapshot *snapshot)
{
    snapshot->devices[0].hardware_errors = 3;
}

static void lose_kernel(struct snapshot *snapshot)
{
    snprintf(snapshot->devices[0].kernel_failure, REASON_SIZE, "kernel sm90_many is left out");
    snapshot->devices[0].kernel_retry_in = 42;
}

static void test_each_kind_of_device_problem_is_shown_and_ends(void **state)
{
    (void)state;
    static const struct problem_case cases[] = {
        {"device_failed", fail_once, "gpu1", SEVERITY_ERROR, "hung", "being restarted"},
        {"device_parked", park, "gpu1", SEVERITY_ERROR, "hung", "next attempt is in 42 s"},
        {"device_parked", park_for_good, "gpu1", SEVERITY_ERROR, "hung", "of no use"},
        {"device_restarted", restart, "gpu1", SEVERITY_WARNING, "hung", "works again"},
        {"device_hot", overheat, "gpu0", SEVERITY_WARNING, "85 C", "fans"},
        {"sensor_lost", lose_sensor, "gpu0", SEVERITY_WARNING, "85 C", "nvidia-smi"},
        {"kernel_left_out", lose_kernel, "gpu0", SEVERITY_WARNING, "sm90_many", "again in 42 s"},
        {"hardware_errors", compute_wrongly, "gpu0", SEVERITY_WARNING, "3 of its hits",
         "overclocking"},
    };
    problem_fixture_check(&device_problems, cases, COUNT_OF(cases));
}

static struct snapshot snapshot;

static void test_what_is_over_has_its_time_and_ends(void **state)
{
    (void)state;
    problem_fixture_heal(&snapshot);
    restart(&snapshot);
    compute_wrongly(&snapshot);
    problems_review(&snapshot, 0);
    assert_near(problems_latest(&snapshot.problems, "device_restarted")->since,
                PROBLEM_FIXTURE_TIME - 600, 0);
    snapshot.devices[0].hardware_error_age = snapshot.devices[1].failure_age = PROBLEM_AFTERMATH;
    problems_review(&snapshot, 0);
    assert_int_equal(snapshot.problems.count, 0);
}

static void test_two_troubles_are_two_problems_with_the_worse_first_and_each_its_start(void **state)
{
    (void)state;
    problem_fixture_heal(&snapshot);
    overheat(&snapshot);
    problems_review(&snapshot, 0);
    snapshot.time += 10;
    fail_once(&snapshot);
    problems_review(&snapshot, 10);
    assert_int_equal(snapshot.problems.count, 2);
    assert_string_equal(snapshot.problems.items[0].title, "gpu1 has failed");
    assert_near(snapshot.problems.items[0].since, PROBLEM_FIXTURE_TIME + 10, 0);
    assert_near(snapshot.problems.items[1].since, PROBLEM_FIXTURE_TIME, 0);
    problems_free(&snapshot.problems);
}

static void note_change(void *changes, const struct event *event, double now)
{
    (void)now;
    error_format(changes, "%s %s", ((struct error *)changes)->message, event->problem.name);
}

static void test_a_device_that_is_parked_or_taken_away_has_not_recovered(void **state)
{
    (void)state;
    struct error changes = {""};
    struct event_subscriber subscriber = {.context = &changes, .received = note_change};
    events_subscribe(&subscriber);
    problem_fixture_heal(&snapshot);
    fail_once(&snapshot);
    problems_review(&snapshot, 0);
    park(&snapshot);
    problems_review(&snapshot, 1);
    problems_review(&snapshot, 2);
    snapshot.device_count = 1;
    problems_review(&snapshot, 3);
    events_unsubscribe(&subscriber);
    assert_string_equal(changes.message, " device_failed device_parked problem_ended");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_device_problem_is_shown_and_ends),
        cmocka_unit_test(test_what_is_over_has_its_time_and_ends),
        cmocka_unit_test(
            test_two_troubles_are_two_problems_with_the_worse_first_and_each_its_start),
        cmocka_unit_test(test_a_device_that_is_parked_or_taken_away_has_not_recovered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
