#include "daemon/mining/devices/kernel_trouble.h"
#include "test/harness/unit.h"

static void fail_variant(struct kernel_trouble *trouble, uint32_t variants, double now)
{
    kernel_trouble_add(trouble, &(struct left_out){variants, {"it failed"}}, now);
    kernel_trouble_ready(trouble);
}

static void assert_retry_at(struct kernel_trouble *trouble, double time)
{
    assert_false(kernel_trouble_retry(trouble, time - 1));
    assert_true(kernel_trouble_retry(trouble, time));
    assert_false(kernel_trouble_retry(trouble, time));
    assert_int_equal(trouble->left_out, 0);
}

static void test_a_lasting_fault_is_retried_ever_more_rarely_but_never_given_up(void **state)
{
    (void)state;
    static const double minutes[] = {1, 4, 16, 64, 240, 240, 240, 240, 240, 240, 240, 240};
    struct kernel_trouble trouble = {0};
    double now = 100;
    for (size_t i = 0; i < sizeof minutes / sizeof *minutes; i++) {
        fail_variant(&trouble, 4, now);
        fail_variant(&trouble, 8, now); /* a second variant does not lengthen the wait */
        assert_int_equal(trouble.left_out, 12);
        now += 60 * minutes[i];
        assert_retry_at(&trouble, now);
    }
}

static void test_a_passing_fault_shows_until_a_worker_has_passed_and_is_then_forgotten(void **state)
{
    (void)state;
    struct kernel_trouble trouble = {0};
    assert_false(kernel_trouble_retry(&trouble, 100));
    fail_variant(&trouble, 4, 100);
    assert_retry_at(&trouble, 160);
    assert_string_equal(trouble.reason.message, "it failed");
    kernel_trouble_ready(&trouble);
    assert_string_equal(trouble.reason.message, "");
    fail_variant(&trouble, 4, 100000);
    assert_retry_at(&trouble, 100060);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_lasting_fault_is_retried_ever_more_rarely_but_never_given_up),
        cmocka_unit_test(
            test_a_passing_fault_shows_until_a_worker_has_passed_and_is_then_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
