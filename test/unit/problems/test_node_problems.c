#include "common/memory.h"
#include "test/harness/problem_fixture.h"
#include "test/harness/unit.h"

static void stall_for_hours(struct snapshot *snapshot)
{
    snapshot->pools[1].node = (struct node_facts){
        .identity = {chain_named("bitcoin"), "main", ""}, .height = 961636, .tip_age = 7 * 3600};
}

static void stall_for_months(struct snapshot *snapshot)
{
    stall_for_hours(snapshot);
    snapshot->pools[1].node.tip_age = 140 * 86400;
}

static void stall_an_unknown_chain(struct snapshot *snapshot)
{
    stall_for_months(snapshot);
    snapshot->pools[1].node.identity.chain = &chain_unknown;
}

static void forbid_the_sync_check(struct snapshot *snapshot)
{
    snapshot->pools[1].node.hides_sync = true;
}

static void mine_a_signet_fast(struct snapshot *snapshot)
{
    snapshot->steady_rate = 25e9;
    snapshot->pools[1].network_difficulty = 0.001127;
    snapshot->pools[1].node = (struct node_facts){.block_interval = 30, .is_unlimited = true};
}

static void test_each_kind_of_node_problem_is_shown_and_ends(void **state)
{
    (void)state;
    static const struct problem_case cases[] = {
        {"chain_stalled", stall_for_hours, "backup", SEVERITY_WARNING, "961635", "peers"},
        {"chain_stalled", stall_for_months, "backup", SEVERITY_ERROR, "140 days", "peers"},
        {"chain_stalled", stall_an_unknown_chain, "backup", SEVERITY_WARNING, "140 days", "peers"},
        {"node_hides_sync", forbid_the_sync_check, "backup", SEVERITY_WARNING, "reindex",
         "rpcwhitelist"},
        {"difficulty_rising", mine_a_signet_fast, "backup", SEVERITY_WARNING,
         "will rise from 0.001127 to 3", "max_difficulty"},
    };
    problem_fixture_check(&node_problems, cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_kind_of_node_problem_is_shown_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
