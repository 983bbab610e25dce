#include "common/memory.h"
#include "config/hours.h"
#include "test/harness/unit.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* These are Berlin's rules and Lord Howe Island's, where clocks change by half an hour. */
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"
#define LORD_HOWE "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    /* Berlin's clocks go from 02:00 to 03:00, and from 03:00 to 02:00, at these times of 2026. */
    SPRING = 1774746000,
    AUTUMN = 1792890000,
};

static struct hours hours;

static bool set(const char *zone, const char *text)
{
    setenv("TZ", zone, 1);
    tzset();
    memset(&hours, true, sizeof hours);
    return hours_add(&hours, text);
}

static bool allows(double time)
{
    return hours_next(&hours, time) == time;
}

static double hours_mined(int from, int to)
{
    double minutes = 0;
    for (int time = from; time < to; time += 60)
        minutes += allows(time);
    return minutes / 60;
}

static void test_ranges_are_read_as_people_write_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double length;
    } cases[] = {
        {"22:00-06:00", 8},  {"22:00 - 6:00", 8},    {"22:00\u201306:00", 8},
        {"22:00-24:00", 2},  {"22:00-00:00", 2},     {"24:00-06:00", 6},
        {"00:00-24:00", 24}, {"06:15-06:00", 23.75}, {"22:00-06:00, 05:00-07:30,12:00-13:00", 10.5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(set("UTC0", cases[i].text));
        assert_near(hours_mined(0, DAY), cases[i].length, 0);
    }
    static const char *const unclear[] = {
        "",           "22-6",        "22:00",       "22:00-",     "10:00pm-6:00am", "8:00-8:00",
        "24:00-0:00", "24:01-06:00", "22:60-06:00", "22:0-06:00", "22:00-06:000",   "-1:00-6:00",
        "22:00-6:00,"};
    for (size_t i = 0; i < COUNT_OF(unclear); i++)
        assert_false(set("UTC0", unclear[i]));
}

static void test_a_range_crosses_midnight_and_ends_before_its_last_minute(void **state)
{
    (void)state;
    set("UTC0", "22:00-06:00");
    assert_true(allows(22 * HOUR) && allows(DAY) && allows(DAY + 6 * HOUR - 0.1));
    assert_near(hours_next(&hours, 22 * HOUR - 0.1), 22 * HOUR, 0);
    assert_near(hours_next(&hours, DAY + 6 * HOUR), DAY + 22 * HOUR, 0);
}

static void test_the_hours_follow_the_clock_when_daylight_saving_begins_and_ends(void **state)
{
    (void)state;
    set(BERLIN, "22:00-06:00");
    assert_near(hours_mined(SPRING - DAY / 2, SPRING + DAY / 2), 7, 0);
    assert_near(hours_mined(AUTUMN - DAY / 2, AUTUMN + DAY / 2), 9, 0);

    set(BERLIN, "02:30-04:00"); /* begins within the skipped hour */
    assert_near(hours_next(&hours, SPRING - 5 * HOUR), SPRING, 0);
    set(BERLIN, "02:10-02:40"); /* is skipped in spring, and comes twice in autumn */
    assert_near(hours_next(&hours, SPRING - HOUR), SPRING + DAY - 50 * 60, 0);
    assert_near(hours_next(&hours, AUTUMN - 20 * 60), AUTUMN + 10 * 60, 0);
}

static void test_the_next_start_is_the_first_minute_that_is_allowed(void **state)
{
    (void)state;
    static const char *const zones[] = {BERLIN, LORD_HOWE};
    static const int changes[] = {SPRING, AUTUMN, 1775314800, 1791041400};
    uint64_t random = 1;
    for (unsigned round = 0; round < 400; round++) {
        set(zones[round / 2 % 2], "");
        hours.is_off[unit_random(&random) % (round % 8 < 4 ? 240 : HOURS_MINUTES)] = false;
        time_t from = changes[round % 4] - (time_t)(unit_random(&random) % DAY), first = from;
        for (struct tm local;
             localtime_r(&first, &local) && hours.is_off[local.tm_hour * 60 + local.tm_min];)
            first += 60 - local.tm_sec;
        assert_near(hours_next(&hours, (double)from), (double)first, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ranges_are_read_as_people_write_them),
        cmocka_unit_test(test_a_range_crosses_midnight_and_ends_before_its_last_minute),
        cmocka_unit_test(test_the_hours_follow_the_clock_when_daylight_saving_begins_and_ends),
        cmocka_unit_test(test_the_next_start_is_the_first_minute_that_is_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
