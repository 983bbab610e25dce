/* The share log. */
#include "test/harness/folder_fixture.h"

#include "daemon/report/share_log.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static struct share_log *shares;

static struct folder_fixture *set_log(void **state, const char *path)
{
    struct folder_fixture *fixture = *state;
    shares = share_log_set(shares, &fixture->loop, path);
    settle(fixture);
    return fixture;
}

static int end_log(void **state)
{
    set_log(state, "");
    return leave_folder(state);
}

static void log_shares(struct folder_fixture *fixture, unsigned count)
{
    struct share share = {.hash = {[26] = 0xff, 0xff}, .difficulty = 0.5};
    while (count--)
        share_log_add(shares, "main", &share, VERDICT_ACCEPTED, NULL);
    settle(fixture);
}

static size_t lines_in(struct folder_fixture *fixture, const char *path)
{
    size_t count = 0;
    for (const char *line = contents(fixture, path); *line; count++) {
        assert_memory_equal(line, "{\"format\":1,", 12);
        line = strchr(line, '\n');
        assert_non_null(line);
        assert_int_equal(line++ [-1], '}');
    }
    return count;
}

static void test_log_line_keeps_foreign_text_as_text(void **state)
{
    struct folder_fixture *fixture = set_log(state, "shares");
    struct share share = {
        .header = {0xab, [79] = 0xcd}, .extranonce = {1, 2}, .extranonce_size = 2};
    share_log_add(shares, "a\"b", &share, VERDICT_REJECTED, "low\n\x1b[2J\xff");
    set_log(state, "");
    assert_int_equal(lines_in(fixture, "shares"), 1);
    assert_contains(fixture->text, "\"pool\":\"a\\\"b\"");
    assert_contains(fixture->text, "\"verdict\":\"rejected\",\"reason\":\"low ?[2J?\"");
    assert_contains(fixture->text, "\"header\":\"ab00");
    assert_contains(fixture->text, "00cd\",\"extranonce\":\"0102\"");
}

static void test_log_follows_rotation_by_rename_and_by_truncation(void **state)
{
    struct folder_fixture *fixture = set_log(state, "shares");
    log_shares(fixture, 3);
    assert_int_equal(rename("shares", "shares.1"), 0);
    log_shares(fixture, 2);
    assert_int_equal(lines_in(fixture, "shares.1"), 3);
    assert_int_equal(lines_in(fixture, "shares"), 2);
    assert_int_equal(truncate("shares", 0), 0);
    log_shares(fixture, 1);
    assert_int_equal(lines_in(fixture, "shares"), 1);
}

static void test_log_line_never_joins_a_torn_one(void **state)
{
    put("shares", "{\"form");
    log_shares(set_log(state, "shares"), 1);
    assert_contains(contents(*state, "shares"), "{\"form\n{\"format\":1,");
}

static void test_full_disk_tears_no_log_line_and_loses_none(void **state)
{
    struct folder_fixture *fixture = set_log(state, "shares");
    limit_files(1000);
    log_shares(fixture, 10);
    limit_files(RLIM_INFINITY);
    assert_int_equal(lines_in(fixture, "shares"), 2);
    share_log_retry(shares);
    settle(fixture);
    assert_int_equal(lines_in(fixture, "shares"), 10);
}

static void test_log_moves_with_its_waiting_lines_and_can_be_ended(void **state)
{
    struct folder_fixture *fixture = set_log(state, "missing/shares");
    log_shares(fixture, 2);
    assert_contains(last_logged(), "cannot write missing/shares");
    set_log(state, "shares");
    set_log(state, "");
    log_shares(fixture, 1);
    assert_int_equal(lines_in(fixture, "shares"), 2);
}

static void test_lines_that_never_reach_the_log_are_counted(void **state)
{
    log_shares(set_log(state, "missing/shares"), 3);
    set_log(state, "");
    assert_contains(last_logged(), "lacks 3 shares");
}

/* While the loop does not run, no write ends: to the log, the disk hangs. */
static void test_backlog_is_bounded_while_the_disk_hangs(void **state)
{
    struct folder_fixture *fixture = set_log(state, "shares");
    log_shares(fixture, 4000);
    size_t written = lines_in(fixture, "shares");
    assert_in_range(strlen(fixture->text), SHARE_LOG_BACKLOG - 1000, SHARE_LOG_BACKLOG);
    char loss[32];
    snprintf(loss, sizeof loss, "lacks %zu shares", 4000 - written);
    assert_contains(last_logged(), loss);
}

#define WITH_LOG(test) cmocka_unit_test_setup_teardown(test, enter_folder, end_log)

int main(void)
{
    signal(SIGXFSZ, SIG_IGN);
    const struct CMUnitTest tests[] = {
        WITH_LOG(test_log_line_keeps_foreign_text_as_text),
        WITH_LOG(test_log_follows_rotation_by_rename_and_by_truncation),
        WITH_LOG(test_log_line_never_joins_a_torn_one),
        WITH_LOG(test_full_disk_tears_no_log_line_and_loses_none),
        WITH_LOG(test_log_moves_with_its_waiting_lines_and_can_be_ended),
        WITH_LOG(test_lines_that_never_reach_the_log_are_counted),
        WITH_LOG(test_backlog_is_bounded_while_the_disk_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
