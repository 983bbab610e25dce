#include "common/memory.h"
#include "daemon/report/notify/filter.h"
#include "test/harness/unit.h"

#include <string.h>

enum {
    DAY = 24 * 60 * 60
};

static void keep(void *context, enum notify_topic topic, json_t *notice)
{
    (void)topic;
    json_array_append(context, notice);
}

static int set_up(void **state)
{
    static struct notice_filter filter;
    filter = (struct notice_filter){.context = json_array(), .pass = keep};
    *state = &filter;
    return 0;
}

static int tear_down(void **state)
{
    struct notice_filter *filter = *state;
    notice_filter_free(filter);
    json_decref(filter->context);
    return 0;
}

/* Returns how many notices have passed in all. */
static size_t offer_with_patience(struct notice_filter *filter, enum event_kind kind,
                                  const char *subject, double patience, double now)
{
    struct event event = {.kind = kind, .subject = subject, .reason = "why"};
    if (kind == EVENT_BLOCK) {
        event.block.pool = "main";
        event.block.state = "found";
    } else {
        event.problem.name = kind == EVENT_PROBLEM ? "device_failed" : "device_recovered";
        event.problem.title = subject;
        event.problem.advice = "advice";
        event.problem.topic = NOTIFY_DEVICE;
        event.problem.patience = patience;
    }
    notice_filter_offer(filter, &event, now);
    return json_array_size(filter->context);
}

static size_t offer(struct notice_filter *filter, enum event_kind kind, const char *subject,
                    double now)
{
    return offer_with_patience(filter, kind, subject, 0, now);
}

static const json_t *last(const struct notice_filter *filter, const char *key)
{
    return json_object_get(json_array_get(filter->context, json_array_size(filter->context) - 1),
                           key);
}

static void test_a_problem_is_told_only_if_it_outlasts_its_patience(void **state)
{
    struct notice_filter *filter = *state;
    assert_int_equal(offer(filter, EVENT_SHARE_REJECTED, "main", 0), 0);
    assert_int_equal(offer_with_patience(filter, EVENT_PROBLEM, "main", 60, 0), 0);
    assert_int_equal(offer(filter, EVENT_PROBLEM_ENDED, "main", 59), 0);
    notice_filter_tick(filter, 100);
    assert_int_equal(offer_with_patience(filter, EVENT_PROBLEM, "main", 60, 100), 0);
    notice_filter_tick(filter, 160);
    assert_null(last(filter, "changes"));
    assert_int_equal(offer(filter, EVENT_PROBLEM_ENDED, "main", 161), 2);
}

static void test_a_day_of_flapping_is_summarized_and_ends_with_the_true_state(void **state)
{
    struct notice_filter *filter = *state;
    for (unsigned now = 0; now <= DAY; now += 10) {
        notice_filter_tick(filter, now);
        offer(filter, now % 20 ? EVENT_PROBLEM_ENDED : EVENT_PROBLEM, "gpu0", now);
    }
    notice_filter_tick(filter, DAY + 30 * 60);
    assert_in_range(json_array_size(filter->context), 48, 60);
    assert_string_equal(json_string_value(last(filter, "kind")), "device_failed");
    assert_contains(json_string_value(last(filter, "text")), "gpu0: why; advice (the last of ");

    json_int_t changes = 0;
    size_t i, count = json_array_size(filter->context);
    const json_t *notice;
    json_array_foreach (filter->context, i, notice)
        changes += json_object_get(notice, "changes")
                       ? json_integer_value(json_object_get(notice, "changes"))
                       : 1;
    assert_int_equal(changes, DAY / 10 + 1);

    assert_int_equal(offer(filter, EVENT_PROBLEM_ENDED, "gpu0", 2 * DAY), count + 1);
    assert_int_equal(offer(filter, EVENT_PROBLEM, "gpu0", 2 * DAY), count + 2);
}

static void test_a_flapping_cause_delays_no_other_and_no_block(void **state)
{
    size_t count = 0;
    for (unsigned i = 0; i < 100; i++)
        count = offer(*state, i % 2 ? EVENT_PROBLEM_ENDED : EVENT_PROBLEM, "gpu0", 0);
    assert_int_equal(count, 4);
    assert_int_equal(offer(*state, EVENT_PROBLEM, "gpu1", 0), ++count);
    assert_int_equal(offer(*state, EVENT_PROBLEM, "heat of gpu0", 0), ++count);
    for (char hash[] = "00!"; hash[2] < '~'; hash[2]++)
        assert_int_equal(offer(*state, EVENT_BLOCK, hash, 0), ++count);
}

static void test_a_block_that_is_sent_again_and_again_is_told_once_for_each_verdict(void **state)
{
    static const struct {
        const char *state;
        size_t passed;
    } steps[] = {{"found", 1},     {"submitted", 1},  {"unanswered", 2},
                 {"submitted", 2}, {"unanswered", 2}, {"submitted", 2},
                 {"accepted", 3},  {"orphaned", 4},   {"accepted", 5}};
    struct notice_filter *filter = *state;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct event event = {.kind = EVENT_BLOCK,
                              .subject = "00ab",
                              .block = {.pool = "main", .state = steps[i].state}};
        notice_filter_offer(filter, &event, 0);
        assert_int_equal(json_array_size(filter->context), steps[i].passed);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_problem_is_told_only_if_it_outlasts_its_patience),
        TEST(test_a_day_of_flapping_is_summarized_and_ends_with_the_true_state),
        TEST(test_a_flapping_cause_delays_no_other_and_no_block),
        TEST(test_a_block_that_is_sent_again_and_again_is_told_once_for_each_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
