/* Sources on one chain are compared, and one that has fallen behind is left. */
#include "test/harness/unit.h"
#include "test/simulation/world.h"

static void begin_with_a_stuck_pool(double block_time)
{
    world_begin(1);
    world.block_time = block_time;
    world_reload();
    world_run(10);
    world.pools[0].stuck_at = pool_height(&world.pools[0]);
}

static void run_to_the_next_block(void)
{
    for (uint32_t height = pool_height(&world.pools[1]); pool_height(&world.pools[1]) == height;)
        world_run(0.1);
}

static void test_a_pool_that_stays_on_an_old_tip_is_left_until_it_catches_up(void **state)
{
    (void)state;
    static const double block_times[] = {0.1, 15, 600};
    for (size_t i = 0; i < sizeof block_times / sizeof *block_times; i++) {
        begin_with_a_stuck_pool(block_times[i]);
        run_to_the_next_block();
        world_run(TIPS_GRACE - 1);
        assert_true(world_look()->pools[0].active && !world_look()->pools[0].blocks_behind);
        world_run(2);
        assert_true(world_look()->pools[1].active);
        assert_string_equal(world_look()->pools[0].leader, "p1");

        /* Neither a new connection nor any number of blocks makes us forget it. */
        pool_drop(&world.pools[0]);
        world_run(100);
        assert_true(world_look()->pools[1].active && world_look()->pools[0].blocks_behind);
        world.pools[0].stuck_at = 0;
        world_run(1);
        assert_true(world_look()->pools[0].active && !world_look()->pools[0].blocks_behind);
        world_end();
    }
}

static void test_it_is_mined_only_while_no_other_is_up(void **state)
{
    (void)state;
    begin_with_a_stuck_pool(10);
    world_run(60);
    world.pools[1].is_unreachable = true;
    world_run(5);
    assert_true(world_look()->pools[0].active && world_look()->pools[0].blocks_behind);
    world.pools[1].is_unreachable = false;
    world_run(10);
    assert_true(world_look()->pools[1].active);
    world_end();
}

static void test_it_gets_no_part_of_a_split(void **state)
{
    (void)state;
    begin_with_a_stuck_pool(10);
    world.config.strategy = STRATEGY_SPLIT;
    world_reload();
    world_run(60);
    assert_true(!world_look()->pools[0].active && world_look()->pools[1].active);
    world_end();
}

static void test_a_pool_is_not_behind_one_that_has_switched_to_another_coin(void **state)
{
    (void)state;
    begin_with_a_stuck_pool(10);
    world.pools[1].chain = 1;
    pool_send_job(&world.pools[1]);
    world_run(600);
    assert_true(world_look()->pools[0].active && !world_look()->pools[0].blocks_behind);
    world_end();
}

static void test_a_pool_is_not_behind_one_that_has_come_back_to_its_tip(void **state)
{
    (void)state;
    begin_with_a_stuck_pool(10);
    world_run(60);
    world.pools[1].stuck_at = world.pools[0].stuck_at;
    world_run(1);
    assert_true(world_look()->pools[0].active);
    assert_false(world_look()->pools[0].blocks_behind || world_look()->pools[1].blocks_behind);
    world_end();
}

int run_tip_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_pool_that_stays_on_an_old_tip_is_left_until_it_catches_up),
        cmocka_unit_test(test_it_is_mined_only_while_no_other_is_up),
        cmocka_unit_test(test_it_gets_no_part_of_a_split),
        cmocka_unit_test(test_a_pool_is_not_behind_one_that_has_switched_to_another_coin),
        cmocka_unit_test(test_a_pool_is_not_behind_one_that_has_come_back_to_its_tip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
