#include "test/harness/unit.h"

#include "common/memory.h"
#include "daemon/base/events/limiter.h"

#include <string.h>

enum {
    SUBJECTS = 3
};

static const char *const subjects[SUBJECTS] = {"gpu0", "gpu1", "gpu2"};

/* What a reader of the lines knows. */
struct log_reader {
    struct event_limiter limiter;
    unsigned long lines, left_out;
    bool is_paused[SUBJECTS];
};

static void apply(bool is_paused[SUBJECTS], enum event_kind kind, const char *subject)
{
    for (size_t i = 0; i < SUBJECTS; i++)
        if (event_types[kind].topic == TOPIC_DEVICE_PAUSE &&
            (!subject || !*subject || strcmp(subject, subjects[i]) == 0))
            is_paused[i] = kind == EVENT_DEVICE_PAUSED;
}

static void read_line(void *context, const struct event_line *line)
{
    struct log_reader *reader = context;
    reader->lines++;
    reader->left_out += line->left_out;
    apply(reader->is_paused, line->kind, line->subject);
}

static void begin(struct log_reader *reader)
{
    *reader = (struct log_reader){.limiter = {.context = reader, .pass = read_line}};
}

static void offer(struct log_reader *reader, enum event_kind kind, const char *subject, double now)
{
    event_limiter_offer(&reader->limiter, &(struct event){.kind = kind, .subject = subject}, now);
}

static void test_a_flood_is_a_burst_and_then_three_lines_a_minute_that_count_the_rest(void **state)
{
    (void)state;
    struct log_reader reader;
    begin(&reader);
    for (unsigned second = 0; second <= 600; second++)
        offer(&reader, EVENT_SHARE_REJECTED, "main", second);
    assert_int_equal(reader.lines, 10 + 3 * 10);
    assert_int_equal(reader.lines + reader.left_out, 601);
    event_limiter_flush(&reader.limiter);
}

static void test_a_flood_hides_no_other_kind_subject_or_level(void **state)
{
    (void)state;
    struct log_reader reader;
    begin(&reader);
    for (unsigned i = 0; i < 1000; i++)
        offer(&reader, EVENT_POOL_NOTICE, "main", 0);
    offer(&reader, EVENT_POOL_NOTICE, "backup", 0);
    offer(&reader, EVENT_SHARE_REJECTED, "main", 0);
    event_limiter_offer(&reader.limiter,
                        &(struct event){EVENT_POOL_NOTICE, "main", .is_warning = true}, 0);
    assert_int_equal(reader.lines, 10 + 3);
    event_limiter_flush(&reader.limiter);
}

static void test_a_reader_learns_every_state_within_20_s_of_its_last_change(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t random = seed;
        struct log_reader reader;
        begin(&reader);
        bool is_paused[SUBJECTS] = {false};
        double now = 0;
        for (unsigned i = 0; i < 200; i++) {
            enum event_kind kind =
                unit_random(&random) % 2 ? EVENT_DEVICE_PAUSED : EVENT_DEVICE_RESUMED;
            uint64_t which = unit_random(&random) % (SUBJECTS + 1);
            const char *subject = which < SUBJECTS ? subjects[which] : NULL;
            offer(&reader, kind, subject, now);
            apply(is_paused, kind, subject);
            offer(&reader, EVENT_HARDWARE_ERROR, subjects[0], now);
            now += (double)(unit_random(&random) % 3);
            event_limiter_tick(&reader.limiter, now);
        }
        event_limiter_tick(&reader.limiter, now + 20);
        assert_memory_equal(reader.is_paused, is_paused, sizeof is_paused);
        event_limiter_flush(&reader.limiter);
    }
}

static void test_a_state_that_waits_outlasts_more_subjects_than_are_remembered(void **state)
{
    (void)state;
    struct log_reader reader;
    begin(&reader);
    for (unsigned i = 0; i < 100; i++) {
        offer(&reader, EVENT_DEVICE_RESUMED, subjects[0], 0);
        offer(&reader, EVENT_DEVICE_PAUSED, subjects[0], 0);
    }
    offer(&reader, EVENT_DEVICE_RESUMED, subjects[0], 0);
    unsigned long before = reader.lines;
    for (unsigned i = 0; i < 3000; i++) {
        char subject[16];
        snprintf(subject, sizeof subject, "%u", i);
        offer(&reader, EVENT_POOL_UP, subject, 0);
    }
    assert_true(reader.is_paused[0] && reader.lines == before + 3000);
    event_limiter_flush(&reader.limiter);
    assert_false(reader.is_paused[0]);
}

static void test_every_kind_has_a_name_of_its_own(void **state)
{
    (void)state;
    for (size_t kind = 0; kind < COUNT_OF(event_types); kind++) {
        assert_non_null(event_types[kind].name);
        for (size_t other = 0; other < kind; other++)
            assert_string_not_equal(event_types[kind].name, event_types[other].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_flood_is_a_burst_and_then_three_lines_a_minute_that_count_the_rest),
        cmocka_unit_test(test_a_flood_hides_no_other_kind_subject_or_level),
        cmocka_unit_test(test_a_reader_learns_every_state_within_20_s_of_its_last_change),
        cmocka_unit_test(test_a_state_that_waits_outlasts_more_subjects_than_are_remembered),
        cmocka_unit_test(test_every_kind_has_a_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
