#include "common/memory.h"
#include "test/harness/problem_fixture.h"
#include "test/harness/unit.h"

#define HASH "0000000000000000000000000000000000000000000000000000000000000007"

static struct found_block *add_block(struct snapshot *snapshot, enum block_state state)
{
    struct found_block *added = &snapshot->troubled_blocks[snapshot->troubled_block_count++];
    *added = (struct found_block){.share.hash = {7},
                                  .source = "backup",
                                  .is_from_node = true,
                                  .height = 1234,
                                  .state = state,
                                  .is_fault = block_state_is_lost(state),
                                  .reason = "why",
                                  .time = snapshot->time - 90,
                                  .changed = snapshot->time - 60};
    return added;
}

static void orphan(struct snapshot *snapshot)
{
    add_block(snapshot, BLOCK_ORPHANED);
}

static void have_a_node_reject(struct snapshot *snapshot)
{
    add_block(snapshot, BLOCK_REJECTED);
}

static void have_a_pool_reject(struct snapshot *snapshot)
{
    add_block(snapshot, BLOCK_REJECTED)->is_from_node = false;
}

static void leave_unanswered(struct snapshot *snapshot)
{
    add_block(snapshot, BLOCK_UNANSWERED)->has_bytes = true;
}

static void test_each_kind_of_block_problem_is_shown_and_ends(void **state)
{
    (void)state;
    static const struct problem_case cases[] = {
        {"block_lost", orphan, HASH, SEVERITY_ERROR, "orphaned: why", "peers"},
        {"block_lost", have_a_node_reject, HASH, SEVERITY_ERROR, "rejected: why", "node's own log"},
        {"block_lost", have_a_pool_reject, HASH, SEVERITY_ERROR, "rejected: why",
         "pool's operator"},
        {"block_undelivered", leave_unanswered, HASH, SEVERITY_ERROR, "no verdict", "is kept"},
    };
    problem_fixture_check(&block_problems, cases, COUNT_OF(cases));
}

static void test_each_lost_block_is_a_problem_for_a_day(void **state)
{
    (void)state;
    static struct snapshot snapshot;
    problem_fixture_heal(&snapshot);
    orphan(&snapshot);
    add_block(&snapshot, BLOCK_REJECTED)->changed -= 23 * 3600;
    add_block(&snapshot, BLOCK_REJECTED)->changed -= 24 * 3600;
    problems_find(&snapshot.problems, &snapshot);
    assert_int_equal(snapshot.problems.count, 2);
    assert_string_equal(snapshot.problems.items->title, "block 1234 was lost");
    problems_free(&snapshot.problems);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_block_problem_is_shown_and_ends),
        cmocka_unit_test(test_each_lost_block_is_a_problem_for_a_day),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
