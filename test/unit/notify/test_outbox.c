#include "daemon/report/notify/outbox.h"
#include "test/harness/unit.h"

#include <stdlib.h>

static int set_up(void **state)
{
    static struct outbox outbox;
    outbox = (struct outbox){.notices = json_array()};
    *state = &outbox;
    return 0;
}

static int tear_down(void **state)
{
    json_decref(((struct outbox *)*state)->notices);
    return 0;
}

static void add(struct outbox *outbox, const char *topic, unsigned count)
{
    json_t *notice = json_pack("{s:s, s:s}", "event", topic, "text", topic);
    while (count--)
        outbox_add(outbox, notice);
    json_decref(notice);
}

/* Waits for the next payload and answers it. Returns the seconds waited. */
static unsigned answer(struct outbox *outbox, double *now, long status, double retry_after)
{
    struct payload payload;
    unsigned waited = 0;
    while (!outbox_take(outbox, NOTIFY_FORMAT_SLACK, *now, &payload)) {
        assert_true(waited++ <= 24 * 60 * 60);
        ++*now;
    }
    free(payload.body);
    struct delivery delivery = {status, retry_after, {""}};
    if (status != 200)
        error_format(&delivery.error, "failed");
    outbox_settle(outbox, &delivery, *now);
    return waited;
}

static void test_the_back_off_doubles_to_ten_minutes_and_ends_with_a_success(void **state)
{
    static const unsigned waits[] = {0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600};
    struct outbox *outbox = *state;
    double now = 0;
    add(outbox, "device", 3);
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        assert_int_equal(answer(outbox, &now, 503, 0), waits[i]);
    assert_int_equal(answer(outbox, &now, 200, 0), 600);
    assert_int_equal(outbox->delivered, 3);
    add(outbox, "device", 1);
    assert_int_equal(answer(outbox, &now, 503, 0), 0);
    assert_int_equal(answer(outbox, &now, 200, 0), 1);
}

static void test_after_a_short_burst_the_service_s_rate_is_kept(void **state)
{
    double now = 100;
    for (unsigned i = 0; i < 10; i++) {
        add(*state, "block", 1);
        assert_int_equal(answer(*state, &now, 200, 0), i >= 3);
    }
}

static void test_a_revoked_url_is_seldom_tried(void **state)
{
    double now = 0;
    add(*state, "device", 1);
    answer(*state, &now, 404, 0);
    assert_int_equal(answer(*state, &now, 200, 0), 600);
}

static void test_a_block_ends_the_back_off_but_not_the_receiver_s_wait(void **state)
{
    double now = 0;
    add(*state, "device", 1);
    for (unsigned i = 0; i < 10; i++)
        answer(*state, &now, 0, 0);
    add(*state, "block", 1);
    assert_int_equal(answer(*state, &now, 429, 3000), 0);
    add(*state, "block", 1);
    assert_int_equal(answer(*state, &now, 429, 1e12), 3000);
    assert_int_equal(answer(*state, &now, 200, 0), 24 * 60 * 60);
}

static void test_refused_content_is_dropped_unless_it_is_a_block(void **state)
{
    struct outbox *outbox = *state;
    add(outbox, "device", 2);
    add(outbox, "block", 1);
    answer(outbox, &(double){0}, 400, 0);
    assert_int_equal(outbox->dropped, 2);
    assert_int_equal(json_array_size(outbox->notices), 1);
    assert_true(notice_is_block(json_array_get(outbox->notices, 0)));
}

static void test_a_full_outbox_drops_blocks_last(void **state)
{
    struct outbox *outbox = *state;
    add(outbox, "block", 3);
    add(outbox, "device", OUTBOX_SIZE);
    assert_true(notice_is_block(json_array_get(outbox->notices, 2)));
    add(outbox, "block", OUTBOX_SIZE);
    assert_int_equal(json_array_size(outbox->notices), OUTBOX_SIZE);
    assert_int_equal(outbox->dropped, 3 + OUTBOX_SIZE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_the_back_off_doubles_to_ten_minutes_and_ends_with_a_success),
        TEST(test_after_a_short_burst_the_service_s_rate_is_kept),
        TEST(test_a_revoked_url_is_seldom_tried),
        TEST(test_a_block_ends_the_back_off_but_not_the_receiver_s_wait),
        TEST(test_refused_content_is_dropped_unless_it_is_a_block),
        TEST(test_a_full_outbox_drops_blocks_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
