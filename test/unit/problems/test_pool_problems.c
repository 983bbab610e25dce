#include "common/memory.h"
#include "test/harness/problem_fixture.h"
#include "test/harness/unit.h"

static void take_main_down(struct snapshot *snapshot)
{
    problem_fixture_take_down(&snapshot->pools[0], "connection refused");
}

static void take_the_only_pool_down(struct snapshot *snapshot)
{
    take_main_down(snapshot);
    snapshot->pool_count = 1;
}

static void take_both_down(struct snapshot *snapshot)
{
    take_main_down(snapshot);
    problem_fixture_take_down(&snapshot->pools[1], "no job");
}

static void pay_half(struct snapshot *snapshot)
{
    snapshot->pools[0].payout =
        (struct payout){.problem = PAYOUT_SHORT, .address = "bc1q", .reward = 2, .paid = 1};
}

static void hide_the_coinbase(struct snapshot *snapshot)
{
    snapshot->pools[0].payout = (struct payout){.problem = PAYOUT_NO_COINBASE, .address = "bc1q"};
}

static void reject_every_fourth(struct snapshot *snapshot)
{
    for (size_t i = 0; i < SNAPSHOT_RECENT_SHARES; i++)
        snapshot->shares[snapshot->share_count++] =
            (struct recent_share){.time = snapshot->time,
                                  .pool = "main",
                                  .verdict = i % 4 ? VERDICT_ACCEPTED : VERDICT_REJECTED};
}

static void test_each_kind_of_pool_problem_is_shown_and_ends(void **state)
{
    (void)state;
    static const struct problem_case cases[] = {
        {"pool_down", take_main_down, "main", SEVERITY_WARNING, "refused", "doctor"},
        {"pool_down", take_the_only_pool_down, "main", SEVERITY_ERROR, "refused", "doctor"},
        {"payout_warning", pay_half, "main", SEVERITY_ERROR, "only 50%", "address"},
        {"payout_warning", hide_the_coinbase, "main", SEVERITY_WARNING, "no coinbase", "address"},
        {"shares_rejected", reject_every_fourth, "main", SEVERITY_WARNING, "4 of the last 16",
         "SHA-256d"},
    };
    problem_fixture_check(&pool_problems, cases, COUNT_OF(cases));
}

static void test_each_kind_of_mining_problem_is_shown_and_ends(void **state)
{
    (void)state;
    static const struct problem_case cases[] = {
        {"no_pool", take_the_only_pool_down, NULL, SEVERITY_ERROR, "no backup", "second [[pool]]"},
        {"no_pool", take_both_down, NULL, SEVERITY_ERROR, "none of the 2", "network"},
    };
    problem_fixture_check(&mining_problems, cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_pool_problem_is_shown_and_ends),
        cmocka_unit_test(test_each_kind_of_mining_problem_is_shown_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
