#include "common/memory.h"
#include "daemon/report/history.h"
#include "test/harness/unit.h"

#include <ftw.h>
#include <stdlib.h>

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    START = 20000 * DAY,
    RATE = 713000,
};

static const char *const span_names[] = {"minutes", "hour", "day", "week", "month"};

/* A daemon that runs on a clock of the test's. */
struct run {
    struct history *history;
    struct snapshot snapshot;
    uv_loop_t loop;
    struct database *database;
    char folder[64];
};

static void start(struct run *run)
{
    struct error error;
    struct database_setup setup = {.loop = &run->loop, .state_dir = run->folder};
    run->database = database_open(&setup, &error);
    run->history = history_open(run->database);
    database_wait(run->database);
    run->snapshot.uptime = run->snapshot.rates.hashes = 0;
}

static void stop(struct run *run)
{
    history_close(run->history);
    database_close(run->database);
    uv_run(&run->loop, UV_RUN_DEFAULT);
    database_free(run->database);
    history_free(run->history);
}

static int set_up(void **state)
{
    struct run *run = *state = memory_new(sizeof *run);
    snprintf(run->folder, sizeof run->folder, "/tmp/hashwarp-history-XXXXXX");
    run->snapshot.time = START;
    run->snapshot.healthy = true;
    return mkdtemp(run->folder) ? uv_loop_init(&run->loop) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    struct run *run = *state;
    stop(run);
    nftw(run->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    uv_loop_close(&run->loop);
    free(run);
    return 0;
}

static void pass(struct run *run, int seconds, double rate)
{
    run->snapshot.state = rate > 0 ? "mining" : "paused";
    for (int i = 0; i < seconds; i += 2) {
        run->snapshot.time += 2;
        run->snapshot.uptime += 2;
        run->snapshot.rates.hashes += 2 * rate;
        history_record(run->history, &run->snapshot);
    }
}

/* Returns the sum of a span's seconds of one activity or, for "rates", of its hashes. */
static double sum(const struct run *run, const char *span_name, const char *key)
{
    json_t *all = history_to_json(run->history);
    const json_t *span = json_object_get(all, span_name), *value;
    double total = 0;
    size_t i;
    json_array_foreach (json_object_get(span, key), i, value) {
        double seconds = 0;
        for (const char *const *name = (const char *[]){"mining", "resting", "stalled", NULL};
             *name; name++)
            seconds += json_number_value(json_array_get(json_object_get(span, *name), i));
        total +=
            json_is_integer(value) ? json_number_value(value) * seconds : json_real_value(value);
    }
    json_decref(all);
    return total;
}

static void test_the_mean_while_mining_is_the_same_on_each_span(void **state)
{
    struct run *run = *state;
    start(run);
    pass(run, 102, RATE);
    pass(run, 86, 0);
    run->snapshot.healthy = false;
    pass(run, 6, 0);
    pass(run, 100, RATE);
    for (size_t i = 0; i < COUNT_OF(span_names); i++) {
        assert_near(sum(run, span_names[i], "rates") / sum(run, span_names[i], "mining"), RATE, 2);
        assert_near(sum(run, span_names[i], "resting"), 86, 0.01);
        assert_near(sum(run, span_names[i], "stalled"), 6, 0.01);
    }
}

static void test_a_suspend_is_a_gap_and_a_clock_that_is_set_back_is_no_peak(void **state)
{
    struct run *run = *state;
    start(run);
    pass(run, 60, RATE);
    run->snapshot.time += HOUR;
    pass(run, 60, RATE);
    assert_near(sum(run, "minutes", "mining"), 60, 0.01);
    assert_near(sum(run, "day", "mining"), 120, 0.01);
    run->snapshot.time -= 30;
    pass(run, 30, RATE);
    assert_near(sum(run, "minutes", "rates"), 60 * RATE, 100);
}

static void test_the_last_thirty_days_outlive_restarts_and_older_ones_give_way(void **state)
{
    struct run *run = *state;
    for (int day = 0; day < 40; day += 5) {
        start(run);
        pass(run, HOUR, RATE + day);
        stop(run);
        run->snapshot.time += 5 * DAY - HOUR;
    }
    run->snapshot.time -= 2 * HOUR;
    start(run);
    pass(run, 10, RATE);
    stop(run);
    start(run);
    pass(run, 10, RATE);
    assert_near(sum(run, "minutes", "mining"), 20, 0.01);
    assert_near(sum(run, "week", "mining"), HOUR + 20, 0.01);
    assert_near(sum(run, "month", "mining"), 6 * HOUR + 20, 0.01);
    assert_near(sum(run, "month", "rates"),
                (6.0 * RATE + 10 + 15 + 20 + 25 + 30 + 35) * HOUR + 20.0 * RATE, 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_the_mean_while_mining_is_the_same_on_each_span),
        TEST(test_a_suspend_is_a_gap_and_a_clock_that_is_set_back_is_no_peak),
        TEST(test_the_last_thirty_days_outlive_restarts_and_older_ones_give_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
