#include "test/harness/unit.h"
#include "test/simulation/world.h"

#include <math.h>

static void reload_at_random(void)
{
    struct config *config = &world.config;
    size_t a = world_pick(WORLD_POOLS), b = world_pick(WORLD_POOLS);
    struct pool_config moved = config->pools[a];
    config->pools[a] = config->pools[b];
    config->pools[b] = moved;
    config->pools[a].weight = 1 + (unsigned)world_pick(3);
    config->pools[b].password[0] = (char)world_pick(2);
    config->pool_count = 1 + world_pick(WORLD_POOLS);
    config->strategy = world_pick(2) ? STRATEGY_SPLIT : STRATEGY_FAILOVER;
    config->limits.duty = world_pick(4) ? 100 : 40;
    world.inventory.count = 1 + world_pick(WORLD_GPUS);
    world_reload();
}

static void disturb_surroundings(struct virtual_gpu *gpu)
{
    static const double temperatures[] = {50, 50, 50, 50, 50, 80, 90, NAN};
    uint64_t kind = world_pick(8);
    if (kind < 3)
        gpu->temperature = temperatures[world_pick(sizeof temperatures / sizeof *temperatures)];
    else if (kind < 4)
        gpu->is_too_old = !world_pick(8);
    else if (kind < 5)
        gpu->is_slow = world_pick(2);
    else if (kind < 6)
        world_pause(world.inventory.gpus[gpu - world.gpus].uuid, !world_pick(4));
    else if (kind < 7)
        world_freeze(3 + (double)world_pick(400));
    else
        world_suspend(10 + (double)world_pick(10000));
}

static void disturb(void)
{
    struct virtual_pool *pool = &world.pools[world_pick(WORLD_POOLS)];
    struct virtual_gpu *gpu = &world.gpus[world_pick(WORLD_GPUS)];
    struct error error;
    uint64_t kind = world_pick(200);
    if (kind < 4)
        disturb_surroundings(gpu);
    else if (kind < 150)
        for (uint64_t burst = world_pick(8) ? 1 : 12; burst--;)
            pool_send_job(pool);
    else if (kind < 170)
        pool_drop(pool);
    else if (kind < 185)
        *(bool *[]){&pool->is_unreachable, &pool->is_silent,      &pool->rejects,
                    &pool->refuses_log_in, &pool->ignores_shares, &pool->answers_few}[kind % 6] =
            !world_pick(6);
    else if (kind < 189)
        strategy_switch(&world.miner->strategy, world_pick(2) ? "auto" : "p1", world.now, &error);
    else if (kind < 193)
        world_pause(NULL, !world_pick(8));
    else if (kind < 197)
        reload_at_random();
    else if (kind < 198)
        worker_crash(gpu);
    else
        *(kind % 2 ? &gpu->hangs : &gpu->is_unkillable) = !world_pick(50);
}

static void test_a_week_of_trouble_repeats_no_header_and_loses_no_share(void **state)
{
    (void)state;
    for (uint64_t day = 0; day < 7; day++) {
        world_begin(day);
        world.is_erratic = true;
        world_reload();
        for (unsigned second = 0; second < 86400; second++) {
            world_step(1);
            if (!world_pick(5))
                disturb();
            if (second % 600 == 0)
                world_look();
        }
        assert_true(world.works > 10000 && world.submitted > 2000 && world.turned_away > 10);
        assert_true(world.events[EVENT_STOOD_STILL] && world.events[EVENT_WOKE] &&
                    world.events[EVENT_DEVICE_HOT] && world.events[EVENT_SENSOR_LOST]);
        world_end();
    }
}

static void test_a_split_is_right_to_two_percent_on_unequal_devices(void **state)
{
    (void)state;
    world_begin(1);
    world.config.strategy = STRATEGY_SPLIT;
    world.config.pool_count = world.inventory.count = 3;
    for (unsigned i = 0; i < 3; i++)
        world.config.pools[i].weight = 1 + 4 * i;
    world_reload();
    for (unsigned round = 0; round < 200; round++) {
        world_run(0.3);
        pool_send_job(&world.pools[0]);
    }
    const struct snapshot *now = world_look();
    for (unsigned i = 0; i < 3; i++)
        assert_near(now->pools[i].hashes / now->rates.hashes, (1 + 4 * i) / 15.0, 0.005);
    world_end();
}

static void test_a_split_holds_when_a_device_slows_and_jobs_cut_all_work_short(void **state)
{
    (void)state;
    world_begin(1);
    world.config.strategy = STRATEGY_SPLIT;
    world.config.pools[0].weight = 3;
    world_reload();
    world_run(0.2);
    world.gpus[0].speed /= 10;
    for (unsigned round = 0; round < 50; round++) {
        world_run(0.3);
        pool_send_job(&world.pools[0]);
    }
    assert_near(world_look()->pools[0].hashes / world.hashes, 0.75, 0.02);
    world_end();
}

static void test_the_rate_shown_is_the_rate_done_and_follows_the_duty(void **state)
{
    (void)state;
    world_begin(1);
    world_reload();
    world_run(10);
    assert_near(world_look()->rates.now, 1e10, 1e7);
    world.config.limits.duty = 25;
    world_reload();
    world_run(10);
    double before = world.hashes, busy = 0;
    for (unsigned step = 0; step < 6000; step++) {
        double last = world.hashes;
        world_step(0.01);
        busy += world.hashes > last;
    }
    assert_near(busy / 6000, 0.25, 0.02);
    assert_near((world.hashes - before) / 60, 0.25e10, 0.05e10);
    world_end();
}

static void test_a_lost_connection_costs_no_hashing(void **state)
{
    (void)state;
    world_begin(1);
    world_reload();
    world_run(10);
    double before = world.hashes;
    world.pools[0].is_unreachable = true;
    pool_drop(&world.pools[0]);
    assert_true(world_look()->pools[1].active);
    world_run(10);
    assert_near(world.hashes - before, 10 * 1e10, 0.01 * 1e10);
    world_end();
}

static void test_a_dead_pool_is_tried_every_ten_seconds_and_a_refusing_one_slowly(void **state)
{
    (void)state;
    world_begin(1);
    world.pools[0].is_unreachable = world.pools[1].refuses_log_in = true;
    world_reload();
    for (unsigned round = 0; round < 360; round++) {
        unsigned before = world.pools[0].attempts;
        world_run(10);
        assert_true(world.pools[0].attempts > before);
    }
    assert_in_range(world.pools[1].attempts, 5, 15);
    world_end();
}

static void test_an_outage_does_not_lengthen_the_wait_after_one_refusal(void **state)
{
    (void)state;
    world_begin(1);
    world.pools[0].is_unreachable = true;
    world_reload();
    world_run(12);
    world.pools[0] = (struct virtual_pool){.refuses_log_in = true};
    while (world_look()->pools[0].failure.cause != FAILURE_LOGIN)
        world_run(0.1);
    assert_near(world_look()->pools[0].retry_in, 15, 0.2);
    world_end();
}

static void test_a_switch_holds_when_a_reload_changes_the_pool(void **state)
{
    (void)state;
    struct error error;
    world_begin(1);
    world_reload();
    assert_true(strategy_switch(&world.miner->strategy, "p1", world.now, &error));
    world_run(5);
    world.config.pools[1].password[0] = 'y';
    world_reload();
    world_run(5);
    assert_true(world_look()->pools[1].active);
    world_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_week_of_trouble_repeats_no_header_and_loses_no_share),
        cmocka_unit_test(test_a_split_is_right_to_two_percent_on_unequal_devices),
        cmocka_unit_test(test_a_split_holds_when_a_device_slows_and_jobs_cut_all_work_short),
        cmocka_unit_test(test_the_rate_shown_is_the_rate_done_and_follows_the_duty),
        cmocka_unit_test(test_a_lost_connection_costs_no_hashing),
        cmocka_unit_test(test_a_dead_pool_is_tried_every_ten_seconds_and_a_refusing_one_slowly),
        cmocka_unit_test(test_an_outage_does_not_lengthen_the_wait_after_one_refusal),
        cmocka_unit_test(test_a_switch_holds_when_a_reload_changes_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_credit_tests() + run_tip_tests() +
           run_device_tests() + run_standstill_tests();
}
