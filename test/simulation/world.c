#include "test/simulation/world.h"

#include "daemon/base/events/events.h"
#include "test/harness/unit.h"

#include <math.h>
#include <string.h>

struct world world;

static double virtual_clock(void)
{
    return world.now;
}

static void check_blame(void *context, const struct event *event, double now)
{
    (void)context;
    world.events[event->kind]++;
    if (event->kind == EVENT_POOL_DOWN && *event->subject == 'p') {
        const struct virtual_pool *pool = &world.pools[event->subject[1] - '0'];
        if (strstr(event->reason, "no job"))
            assert_true(now - pool->last_silent <= world.config.job_timeout);
        if (strstr(event->reason, "answered no share"))
            assert_true(pool->last_ignoring > pool->last_reply);
    } else if (event->kind == EVENT_DEVICE_FAILED || event->kind == EVENT_DEVICE_PARKED) {
        assert_null(strstr(event->reason, "wrongly"));
        if (strstr(event->reason, "hung"))
            assert_true(now - world.gpus[event->subject[3] - '0'].last_hung <= 5);
    }
}

static struct event_subscriber subscriber = {.received = check_blame};

static const struct source_type *virtual_type_for(const struct url *url)
{
    (void)url;
    return &virtual_source_type;
}

/* Only the miner's own verdicts come with a reason. */
static void on_settled(void *context, const char *pool, const struct share *share,
                       enum verdict verdict, const char *reason)
{
    (void)context, (void)pool;
    if (!*reason)
        return;
    assert_int_equal(verdict, VERDICT_STALE);
    assert_false(pool_is_live(share->token));
    world.turned_away++;
}

uint64_t world_pick(uint64_t choices)
{
    return unit_random(&world.random) % choices;
}

void world_begin(uint64_t seed)
{
    memset(&world, 0, sizeof world);
    workers_forget_headers();
    log_set_level(LOG_LEVEL_ERROR);
    world.random = seed;
    world.now = 1000;
    world.block_time = 600;
    struct error error;
    assert_true(config_parse(&world.config, "", "", 0, &error));
    for (unsigned i = 0; i < WORLD_POOLS; i++) {
        world.config.pools[i] =
            (struct pool_config){.name = "p ", .url.port = (uint16_t)i, .weight = 1};
        world.config.pools[i].name[1] = world.config.pools[i].url.text[0] = (char)('0' + i);
    }
    for (unsigned i = 0; i < WORLD_GPUS; i++) {
        world.inventory.gpus[i] = (struct gpu_info){.index = i, .uuid = {(char)('0' + i)}};
        world.gpus[i].speed = 1e10 / (1 + 9 * i);
    }
    events_unsubscribe(&subscriber);
    events_subscribe(&subscriber);
    world.config.pool_count = 2;
    world.inventory.count = 1;
    world.miner = miner_new(&(struct miner_setup){.clock = virtual_clock,
                                                  .seed = seed,
                                                  .launcher = virtual_launcher,
                                                  .source_type_for = virtual_type_for,
                                                  .blocks = &world.blocks,
                                                  .settled = on_settled});
}

void world_reload(void)
{
    miner_configure(world.miner, &world.config, &world.inventory);
    world.reloads++;
    for (size_t i = 0; i < WORLD_GPUS; i++)
        world.gpus[i].is_given_up = false;
}

void world_pause(const char *device, bool is_paused)
{
    if (device && (size_t)(*device - '0') >= world.inventory.count)
        return;
    for (size_t i = 0; i < WORLD_GPUS; i++) {
        if (!device || (size_t)(*device - '0') == i) {
            world.gpus[i].is_paused = is_paused;
            world.gpus[i].is_given_up &= is_paused;
        }
    }
    struct error error;
    assert_true(rig_pause(&world.miner->rig, device, is_paused ? INFINITY : 0, world.now, &error));
}

void world_freeze(double seconds)
{
    world.now += seconds;
    miner_tick(world.miner);
}

void world_suspend(double seconds)
{
    for (size_t i = 0; i < WORLD_POOLS; i++)
        pool_cut_off(&world.pools[i]);
    miner_wake(world.miner, seconds);
    miner_tick(world.miner);
}

void world_step(double seconds)
{
    world.now += seconds;
    for (size_t i = 0; i < WORLD_GPUS; i++)
        worker_step(&world.gpus[i], seconds);
    for (size_t i = 0; i < WORLD_POOLS; i++)
        pool_step(&world.pools[i]);
    miner_tick(world.miner);
}

void world_run(double seconds)
{
    for (double end = world.now + seconds - 0.05; world.now < end;)
        world_step(0.1);
}

const struct snapshot *world_look(void)
{
    static struct snapshot snapshot;
    miner_describe(world.miner, &snapshot);
    uint64_t shares = snapshot.pending;
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
        shares += snapshot.totals.shares[verdict];
    assert_int_equal(shares, world.submitted + world.turned_away);
    assert_near(snapshot.rates.hashes, world.hashes, world.hashes * 1e-9);
    assert_int_equal(snapshot.hardware_errors, 0);
    return &snapshot;
}

void world_end(void)
{
    world_look();
    miner_stop(world.miner);
    miner_free(world.miner);
    block_store_free(&world.blocks);
}
