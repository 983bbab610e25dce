/* Pools are judged by whether our work counts, not by whether they talk. */
#include "test/harness/unit.h"
#include "test/simulation/world.h"

static void begin_mining(void)
{
    world_begin(1);
    world_reload();
    world_run(10);
}

static void test_a_pool_that_answers_no_share_is_left_and_gets_little_until_it_does(void **state)
{
    (void)state;
    begin_mining();
    world.pools[0].ignores_shares = true;
    world_run(40);
    assert_true(world_look()->pools[1].active);
    assert_contains(world_look()->pools[0].reason, "answered no share");
    world_run(3600);
    assert_true(world_look()->pools[0].hashes < 0.1 * world.hashes);
    world.pools[0].ignores_shares = false;
    world_run(700);
    assert_true(world_look()->pools[0].active);
    world_end();
}

static void test_it_is_left_even_if_it_closes_each_connection_before_a_reply_is_due(void **state)
{
    (void)state;
    begin_mining();
    world.pools[0].ignores_shares = true;
    for (unsigned drops = 0; drops < 4; drops++) {
        world_run(10);
        pool_drop(&world.pools[0]);
    }
    assert_contains(world_look()->pools[0].reason, "answered no share");
    world_end();
}

static void test_it_is_left_even_if_its_last_reply_comes_after_the_last_share(void **state)
{
    (void)state;
    begin_mining();
    world.pools[0].ignores_shares = true;
    while (world_look()->pools[0].pending < 3)
        world_run(0.1);
    world_pause(NULL, true);
    world_run(1);
    pool_accept_oldest_share(&world.pools[0]);
    world_run(32);
    assert_contains(world_look()->pools[0].reason, "answered no share");
    world_end();
}

static void test_a_pool_that_answers_few_shares_is_left(void **state)
{
    (void)state;
    begin_mining();
    world.pools[0].answers_few = true;
    world_run(3600);
    assert_true(world_look()->pools[0].hashes < 0.5 * world.hashes);
    world_end();
}

static void test_a_pool_whose_replies_are_late_for_a_while_is_kept(void **state)
{
    (void)state;
    begin_mining();
    world.pools[0].ignores_shares = true;
    world_run(25);
    world.pools[0].ignores_shares = false;
    world_run(60);
    assert_int_equal(world_look()->pools[0].failures, 0);
    world_end();
}

static void test_a_pool_without_new_jobs_is_kept_while_it_accepts_shares(void **state)
{
    (void)state;
    begin_mining();
    world.pools[1].chain = 1;
    world.pools[0].is_silent = true;
    world_run(5 * world.config.job_timeout);
    assert_true(world_look()->pools[0].active);
    assert_int_equal(world_look()->pools[0].failures, 0);
    world_end();
}

int run_credit_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_pool_that_answers_no_share_is_left_and_gets_little_until_it_does),
        cmocka_unit_test(test_it_is_left_even_if_it_closes_each_connection_before_a_reply_is_due),
        cmocka_unit_test(test_it_is_left_even_if_its_last_reply_comes_after_the_last_share),
        cmocka_unit_test(test_a_pool_that_answers_few_shares_is_left),
        cmocka_unit_test(test_a_pool_whose_replies_are_late_for_a_while_is_kept),
        cmocka_unit_test(test_a_pool_without_new_jobs_is_kept_while_it_accepts_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
