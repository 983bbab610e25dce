/* The database's queue: its order, its transactions, and what it does while the disk fails. */
#include "test/harness/folder_fixture.h"

#include "common/memory.h"
#include "daemon/base/database/database.h"

#include <signal.h>
#include <stdlib.h>

#define ADD_WEBHOOK "INSERT INTO webhooks VALUES (?)"

enum {
    MEGABYTE = 1024 * 1024
};

static struct database *open_database(struct folder_fixture *fixture, bool is_shared)
{
    struct error error;
    return database_open(&(struct database_setup){&fixture->loop, "state", is_shared, NULL},
                         &error);
}

static void close_database(struct folder_fixture *fixture, struct database *database)
{
    database_close(database);
    settle(fixture);
    database_free(database);
}

static void on_count(void *context, json_t *rows)
{
    *(int *)context = (int)sql_count(json_array_get(rows, 0), "count");
}

static int count(struct folder_fixture *fixture, struct database *database, const char *query)
{
    int result = -1;
    database_read(database, query, NULL, on_count, &result);
    while (result < 0)
        uv_run(&fixture->loop, UV_RUN_ONCE);
    return result;
}

static int count_webhooks(struct folder_fixture *fixture, struct database *database)
{
    return count(fixture, database, "SELECT count(*) AS count FROM webhooks");
}

static void test_a_daemon_s_folder_takes_one_off_runs_but_no_second_daemon(void **state)
{
    struct database *daemon = open_database(*state, false), *one_off = open_database(*state, true);
    assert_null(open_database(*state, false));
    close_database(*state, one_off);
    close_database(*state, daemon);
    close_database(*state, open_database(*state, false));
}

static void test_a_row_s_run_is_running_until_its_database_is_closed(void **state)
{
    static const char live[] = "SELECT count(*) AS count FROM notices WHERE is_running(run)";
    struct database *first = open_database(*state, true), *second = open_database(*state, true);
    database_write(first, "INSERT INTO notices VALUES ('a', 'b', this_run())", NULL, NULL, NULL);
    assert_int_equal(count(*state, first, live), 1);
    assert_int_equal(count(*state, second, live), 1);
    close_database(*state, first);
    assert_int_equal(count(*state, second, live), 0);
    close_database(*state, second);
}

static void test_writes_that_are_queued_together_are_saved_together_or_not_at_all(void **state)
{
    struct database *database = open_database(*state, false);
    assert_int_equal(count_webhooks(*state, database), 0);
    char *large = memory_format("%1000000s", "");
    limit_files(500000);
    database_write(database, ADD_WEBHOOK, json_pack("[s]", "small"), NULL, NULL);
    database_write(database, ADD_WEBHOOK, json_pack("[s]", large), NULL, NULL);
    assert_int_equal(count_webhooks(*state, database), 0);
    assert_contains(last_logged(), "held in memory only");
    limit_files(RLIM_INFINITY);
    assert_int_equal(count_webhooks(*state, database), 2);
    assert_contains(last_logged(), "saved again");
    close_database(*state, database);
    free(large);
}

static void test_a_bad_value_holds_up_no_other_write(void **state)
{
    struct database *database = open_database(*state, false);
    database_write(database, ADD_WEBHOOK, json_pack("[n]"), NULL, NULL);
    database_write(database, ADD_WEBHOOK, json_pack("[s]", "sound"), NULL, NULL);
    assert_int_equal(count_webhooks(*state, database), 1);
    assert_contains(last_logged(), "a record was not saved");
    close_database(*state, database);
}

/* Returns how many of the writes were taken. Together they are larger than the backlog. */
static unsigned write_megabytes(struct database *database)
{
    char *large = memory_format("%*s", MEGABYTE, "");
    json_t *parameters = json_pack("[s]", large);
    unsigned taken = 0;
    for (unsigned i = 0; i < DATABASE_BACKLOG / MEGABYTE + 3; i++)
        taken += database_write(database, "DELETE FROM webhooks WHERE id = ?",
                                json_incref(parameters), NULL, NULL);
    json_decref(parameters);
    free(large);
    return taken;
}

static void test_a_disk_that_works_takes_more_than_the_backlog_at_once(void **state)
{
    struct database *database = open_database(*state, false);
    assert_int_equal(write_megabytes(database), DATABASE_BACKLOG / MEGABYTE + 3);
    close_database(*state, database);
}

static void add_webhook_again(void *database)
{
    database_write(database, ADD_WEBHOOK, json_pack("[s]", "again"), NULL, NULL);
}

static void test_a_full_disk_s_backlog_is_bounded_and_the_owner_saves_again_later(void **state)
{
    struct database *database = open_database(*state, false);
    database_watch(database, add_webhook_again, database);
    assert_int_equal(count_webhooks(*state, database), 0);
    limit_files(1000);
    database_write(database, ADD_WEBHOOK, json_pack("[s]", "first"), NULL, NULL);
    assert_int_equal(count_webhooks(*state, database), 0);
    assert_int_equal(write_megabytes(database), DATABASE_BACKLOG / MEGABYTE);
    assert_contains(last_logged(), "have been dropped");
    limit_files(RLIM_INFINITY);
    assert_int_equal(count_webhooks(*state, database), 1);
    assert_int_equal(count_webhooks(*state, database), 2);
    close_database(*state, database);
    assert_contains(last_logged(), "3 changes to blocks, totals or notices were not saved");
}

int main(void)
{
    signal(SIGXFSZ, SIG_IGN);
    const struct CMUnitTest tests[] = {
        IN_FOLDER(test_a_daemon_s_folder_takes_one_off_runs_but_no_second_daemon),
        IN_FOLDER(test_a_row_s_run_is_running_until_its_database_is_closed),
        IN_FOLDER(test_writes_that_are_queued_together_are_saved_together_or_not_at_all),
        IN_FOLDER(test_a_bad_value_holds_up_no_other_write),
        IN_FOLDER(test_a_disk_that_works_takes_more_than_the_backlog_at_once),
        IN_FOLDER(test_a_full_disk_s_backlog_is_bounded_and_the_owner_saves_again_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
