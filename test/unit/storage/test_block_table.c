/* The lists of stored blocks: what each filter finds, and that none reads the whole table. */
#include "test/harness/folder_fixture.h"

#include "common/memory.h"
#include "daemon/blocks/block_table.h"

#include <sqlite3.h>
#include <stdlib.h>

enum {
    COUNT = 20000
};

/* Block N has the height N, and N in decimal digits as its hash. Each two share a time. Blocks 10
 * and 30 are orphaned, 20 is rejected, and the rest are confirmed. */
static void fill(struct database_file *file)
{
    static const char insert[] =
        "WITH RECURSIVE numbers (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM numbers WHERE "
        "n < ?) INSERT INTO blocks SELECT printf('%064d', n), n / 2, n, 50, 'home', 1, 'bitcoin', "
        "'main', '', 'cpu', 1, printf('%0160d', 0), '', CASE WHEN n IN (10, 30) THEN 'orphaned' "
        "WHEN n = 20 THEN 'rejected' ELSE 'confirmed' END, 0, '', 0, NULL FROM numbers";
    database_file_init(file, "state", false);
    assert_true(database_file_read(file, false));
    assert_true(sql_run(&file->sql, insert, json_pack("[i]", COUNT)));
}

/* Returns the instructions that SQLite has run since the last call. */
static int take_steps(const struct database_file *file)
{
    int steps = 0;
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(file->sql.handle, each));)
        steps += sqlite3_stmt_status(each, SQLITE_STMTSTATUS_VM_STEP, true);
    return steps;
}

static void assert_lists(struct database_file *file, struct block_filter filter,
                         const char *expected)
{
    filter.limit = 3;
    take_steps(file);
    json_t *blocks = block_table_list(file, &filter), *block;
    assert_in_range(take_steps(file), 1, COUNT / 10);
    struct error heights = {""};
    size_t i;
    json_array_foreach (blocks, i, block)
        error_format(&heights, "%s%s%.0f", heights.message, i ? " " : "",
                     sql_number(block, "height"));
    assert_string_equal(heights.message, expected);
    json_decref(blocks);
}

static void test_each_filter_finds_its_blocks_without_reading_the_rest(void **state)
{
    (void)state;
    struct database_file file;
    fill(&file);
    char *hash = memory_format("%064d", 21);
    unsigned lost = block_filter_states("lost"), confirmed = block_filter_states("confirmed");
    assert_lists(&file, (struct block_filter){0}, "20000 19999 19998");
    assert_lists(&file, (struct block_filter){.skip = 1}, "19999 19998 19997");
    assert_lists(&file, (struct block_filter){.after = hash}, "20 19 18");
    assert_lists(&file, (struct block_filter){.after = hash, .is_oldest_first = true}, "22 23 24");
    assert_lists(&file, (struct block_filter){.after = hash, .states = confirmed}, "19 18 17");
    assert_lists(&file, (struct block_filter){.states = lost}, "30 20 10");
    assert_lists(&file, (struct block_filter){.states = lost, .after = hash}, "20 10");
    assert_lists(&file, (struct block_filter){.states = block_filter_states("stale")}, "");
    assert_lists(&file, (struct block_filter){.height = 777}, "777");
    assert_lists(&file, (struct block_filter){.height = 777, .states = confirmed}, "777");
    assert_lists(&file, (struct block_filter){.height = 777, .states = lost}, "");
    assert_lists(&file, (struct block_filter){.hash = hash}, "21");
    assert_lists(&file, (struct block_filter){.hash = hash, .states = confirmed}, "21");
    free(hash);
    database_file_close(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(test_each_filter_finds_its_blocks_without_reading_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
