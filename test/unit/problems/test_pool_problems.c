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

static void time_out(struct snapshot *snapshot)
{
    take_main_down(snapshot);
    snapshot->pools[0].failure = failure_make(FAILURE_UNREACHABLE, "mind the firewall", "silence");
    snapshot->pools[0].retry_in = 8;
}

static void refuse_the_user(struct snapshot *snapshot)
{
    take_main_down(snapshot);
    snapshot->pools[0].failure.cause = FAILURE_LOGIN;
    snapshot->pools[0].is_retry_useless = true;
}

static void leave_main_behind(struct snapshot *snapshot)
{
    snapshot->pools[0].blocks_behind = 20;
}

static void leave_the_node_behind(struct snapshot *snapshot)
{
    snapshot->pools[1].blocks_behind = 1;
}

static void fall_silent(struct snapshot *snapshot)
{
    snapshot->pools[0].silent_for = 12;
}

static void come_back(struct snapshot *snapshot)
{
    snapshot->pools[0].failback_in = 20;
    snapshot->pools[0].active = false;
    snapshot->pools[1].active = true;
    snapshot->pools[1].priority = 1;
}

static void ask_too_little(struct snapshot *snapshot)
{
    snapshot->pools[0].difficulty = 0.001;
    snapshot->pools[0].mining_difficulty = 0.004;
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
        {"pool_down", take_main_down, "main", SEVERITY_WARNING, "refused", "the port"},
        {"pool_down", take_the_only_pool_down, "main", SEVERITY_ERROR, "refused", "under way"},
        {"pool_down", time_out, "main", SEVERITY_WARNING, "silence",
         "firewall; the next attempt is in 8"},
        {"pool_down", refuse_the_user, "main", SEVERITY_WARNING, "refused", "of no use"},
        {"pool_behind", leave_main_behind, "main", SEVERITY_ERROR, "20 behind", "operator"},
        {"pool_behind", leave_the_node_behind, "backup", SEVERITY_WARNING, "1 behind", "peers"},
        {"pool_silent", fall_silent, "main", SEVERITY_WARNING, "no share for 12", "is left"},
        {"pool_on_probation", come_back, "main", SEVERITY_WARNING, "was down", "switch main"},
        {"payout_warning", pay_half, "main", SEVERITY_ERROR, "only 50%", "fee"},
        {"payout_warning", hide_the_coinbase, "main", SEVERITY_WARNING, "no coinbase", "on trust"},
        {"difficulty_too_low", ask_too_little, "main", SEVERITY_WARNING, "only 25%", "0.004 or"},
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
        {"no_pool", take_both_down, NULL, SEVERITY_ERROR, "none of the 2", "why each"},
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
