/* The share log. */
#include "test/harness/store_fixture.h"

#include "daemon/blocks/totals/share_log.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static struct store_fixture *open_with_log(void **state, const char *path)
{
    struct store_fixture *fixture = *state;
    open_store(fixture);
    store_set_share_log(fixture->store, path);
    return fixture;
}

static void test_log_line_keeps_foreign_text_as_text(void **state)
{
    struct store_fixture *fixture = open_with_log(state, "shares");
    struct share share = {
        .header = {0xab, [79] = 0xcd}, .extranonce = {1, 2}, .extranonce_size = 2};
    store_add_share(fixture->store, "a\"b", &share, VERDICT_REJECTED, "low\n\x1b[2J\xff");
    close_store(fixture);
    assert_int_equal(lines_in(fixture, "shares"), 1);
    assert_contains(fixture->text, "\"pool\":\"a\\\"b\"");
    assert_contains(fixture->text, "\"verdict\":\"rejected\",\"reason\":\"low ?[2J?\"");
    assert_contains(fixture->text, "\"header\":\"ab00");
    assert_contains(fixture->text, "00cd\",\"extranonce\":\"0102\"");
}

static void test_log_follows_rotation_by_rename_and_by_truncation(void **state)
{
    struct store_fixture *fixture = open_with_log(state, "shares");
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
    log_shares(open_with_log(state, "shares"), 1);
    assert_contains(contents(*state, "shares"), "{\"form\n{\"format\":1,");
}

static void test_full_disk_tears_no_log_line_and_loses_none(void **state)
{
    struct store_fixture *fixture = open_with_log(state, "shares");
    limit_files(1000);
    log_shares(fixture, 10);
    limit_files(RLIM_INFINITY);
    assert_int_equal(lines_in(fixture, "shares"), 2);
    pass_time(fixture, 1);
    assert_int_equal(lines_in(fixture, "shares"), 10);
}

static void test_log_moves_with_its_waiting_lines_and_can_be_ended(void **state)
{
    struct store_fixture *fixture = open_with_log(state, "missing/shares");
    log_shares(fixture, 2);
    assert_contains(last_logged(), "cannot write missing/shares");
    store_set_share_log(fixture->store, "shares");
    store_set_share_log(fixture->store, "");
    log_shares(fixture, 1);
    assert_int_equal(lines_in(fixture, "shares"), 2);
}

static void test_lines_that_never_reach_the_log_are_counted(void **state)
{
    log_shares(open_with_log(state, "missing/shares"), 3);
    close_store(*state);
    assert_contains(last_logged(), "lacks 3 shares");
}

/* While the loop does not run, no write ends: to the store, the disk hangs. */
static void test_backlog_is_bounded_while_the_disk_hangs(void **state)
{
    struct store_fixture *fixture = open_with_log(state, "shares");
    log_shares(fixture, 4000);
    size_t written = lines_in(fixture, "shares");
    assert_in_range(strlen(fixture->text), SHARE_LOG_BACKLOG - 1000, SHARE_LOG_BACKLOG);
    char loss[32];
    snprintf(loss, sizeof loss, "lacks %zu shares", 4000 - written);
    assert_contains(last_logged(), loss);
    assert_int_equal(store_lifetime(fixture->store)->accepted, 4000);
}

int main(void)
{
    signal(SIGXFSZ, SIG_IGN);
    const struct CMUnitTest tests[] = {
        IN_FOLDER(test_log_line_keeps_foreign_text_as_text),
        IN_FOLDER(test_log_follows_rotation_by_rename_and_by_truncation),
        IN_FOLDER(test_log_line_never_joins_a_torn_one),
        IN_FOLDER(test_full_disk_tears_no_log_line_and_loses_none),
        IN_FOLDER(test_log_moves_with_its_waiting_lines_and_can_be_ended),
        IN_FOLDER(test_lines_that_never_reach_the_log_are_counted),
        IN_FOLDER(test_backlog_is_bounded_while_the_disk_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
