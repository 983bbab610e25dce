#include "daemon/report/web/history.h"
#include "test/harness/unit.h"

enum {
    DAY = 24 * 60 * 60,
    STEP = DAY / HISTORY_POINTS,
    START = 20000 * DAY,
};

/* Returns the rate of the point that is `age` steps before the newest. */
static json_int_t rate_at(const struct history *history, size_t age)
{
    json_t *json = history_to_json(history), *rates = json_object_get(json, "rates");
    assert_int_equal(json_array_size(rates), HISTORY_POINTS);
    assert_int_equal(json_integer_value(json_object_get(json, "end")), history->newest * STEP);
    json_int_t rate = json_integer_value(json_array_get(rates, HISTORY_POINTS - 1 - age));
    json_decref(json);
    return rate;
}

static void test_the_last_day_is_kept_as_means(void **state)
{
    (void)state;
    struct history history = {.span = DAY};
    for (unsigned second = 0; second < 3 * DAY; second++) {
        unsigned step = second / STEP;
        history_add(&history, START + second, step + (second % 2 ? 0 : 2));
    }
    for (size_t age = 0; age < HISTORY_POINTS; age++)
        assert_int_equal(rate_at(&history, age), 3 * HISTORY_POINTS - age);
}

static void test_a_suspended_machine_leaves_a_gap(void **state)
{
    (void)state;
    struct history history = {.span = DAY};
    history_add(&history, START, 5);
    history_add(&history, START + 100 * STEP, 7);
    for (size_t age = 0; age < HISTORY_POINTS; age++)
        assert_int_equal(rate_at(&history, age), age == 0 ? 7 : age == 100 ? 5 : 0);
    history_add(&history, START + 9 * DAY, 9);
    for (size_t age = 0; age < HISTORY_POINTS; age++)
        assert_int_equal(rate_at(&history, age), age == 0 ? 9 : 0);
}

static void test_a_clock_that_is_set_back_loses_nothing(void **state)
{
    (void)state;
    struct history history = {.span = DAY};
    history_add(&history, START, 5);
    history_add(&history, START - 9 * DAY, 5);
    history_add(&history, START - 9 * DAY + STEP, 7);
    assert_int_equal(rate_at(&history, 1), 5);
    assert_int_equal(rate_at(&history, 0), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_last_day_is_kept_as_means),
        cmocka_unit_test(test_a_suspended_machine_leaves_a_gap),
        cmocka_unit_test(test_a_clock_that_is_set_back_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
