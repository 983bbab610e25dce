/* The real miner on a virtual node, for a week. Its one virtual worker does a real hash each step,
 * and one hash in 128 is a block. */
#include "daemon/service/miner.h"
#include "test/harness/unit.h"
#include "test/simulation/node/virtual_node.h"

#include <math.h>
#include <string.h>

enum {
    STEP = 2 /* seconds */
};

static struct {
    double now;
    struct config config;
    struct inventory inventory;
    struct block_store blocks;
    struct miner *miner;

    struct worker_listener worker;
    bool is_ready;
    size_t queued, cancelled; /* the first so many of the queue */
    struct work queue[MESSAGE_MAX_QUEUE];
} world;

static uint64_t pick(uint64_t choices)
{
    return unit_random(&node.random) % choices;
}

static void *start_worker(void *context, const char *uuid, unsigned threads, uint32_t left_out,
                          const struct worker_listener *listener, int *pid, struct error *error)
{
    (void)context, (void)uuid, (void)threads, (void)left_out, (void)error;
    *pid = 1;
    world.worker = *listener;
    return &world;
}

static void give_work(void *worker, const struct message *message)
{
    (void)worker;
    if (message->type != MESSAGE_WORK)
        world.cancelled = world.queued;
    if (message->type != MESSAGE_CANCEL)
        world.queue[world.queued++] = message->work;
}

static void ignore(void *worker)
{
    (void)worker;
}

static bool reap(void *worker, struct error *how)
{
    (void)worker, (void)how;
    return true;
}

static void tell(const struct message *message)
{
    world.worker.received(world.worker.context, message, world.now);
}

static void finish_work(void)
{
    struct work work = world.queue[0];
    memmove(world.queue, world.queue + 1, --world.queued * sizeof work);
    world.cancelled -= world.cancelled > 0;
    struct hit hit = {work_version(&work, 0), work.nonce_first};
    uint8_t header[HEADER_SIZE], hash[HASH_SIZE];
    tell(&(struct message){MESSAGE_REPORT,
                           .report = {.work_id = work.id,
                                      .hashes = 1,
                                      .finished = true,
                                      .hit_count = work_verify(&work, hit, header, hash),
                                      .hits = {hit}}});
}

static uint64_t blocks_recorded(void)
{
    uint64_t count = 0;
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        count += world.blocks.tallies.by_state[state];
    return count;
}

/* Works that have just been cancelled get their hash too, so some blocks come late. Returns whether
 * a block was found. */
static bool step(void)
{
    world.now += STEP;
    if (world.worker.received && !world.is_ready)
        tell(&(struct message){MESSAGE_READY, .speed = {"virtual", .hashrate = 1}});
    world.is_ready = world.worker.received;
    uint64_t blocks = blocks_recorded();
    for (size_t count = world.cancelled + (world.queued > world.cancelled); count--;)
        finish_work();
    bool has_found = blocks_recorded() > blocks;
    node_step(world.now);
    miner_tick(world.miner);
    return has_found;
}

/* There are one or two entries for the node, under changing names and tags. */
static void reload(void)
{
    world.config.pool_count = 1 + pick(2);
    world.config.strategy = pick(2) ? STRATEGY_SPLIT : STRATEGY_FAILOVER;
    for (size_t i = 0; i < 2; i++)
        world.config.pools[i] = (struct pool_config){.name = {(char)('a' + 2 * i + pick(2))},
                                                     .url.protocol = URL_NODE,
                                                     .weight = 1,
                                                     .chain = "bitcoin",
                                                     .payout_address = "ours",
                                                     .coinbase_tag = {(char)('a' + pick(2))}};
    miner_configure(world.miner, &world.config, &world.inventory);
}

static void disturb(void)
{
    uint64_t kind = pick(100);
    if (kind < 60) {
        node.is_starting = node.is_down;
        node.is_down = node.is_busy = false;
    } else if (kind < 70) {
        *(kind % 2 ? &node.is_down : &node.is_busy) = true;
    } else if (kind < 80) {
        node.lost_percent = kind % 2 ? 20 : 0;
    } else if (kind < 90) {
        reload();
    } else if (kind < 96) {
        node_reorganize(0, 1);
    } else {
        unsigned depth = 1 + (unsigned)pick(3);
        node_reorganize(depth, pick(4) ? depth + 1 : 0);
    }
}

static double virtual_clock(void)
{
    return world.now;
}

static const struct source_type *virtual_type_for(const struct url *url)
{
    (void)url;
    return &virtual_node_source;
}

static void on_settled(void *context, const char *pool, const struct share *share,
                       enum verdict verdict, const char *reason)
{
    (void)context, (void)pool, (void)share;
    if (verdict == VERDICT_REJECTED)
        assert_contains(reason, "off its best chain");
}

static void begin(uint64_t seed)
{
    memset(&world, 0, sizeof world);
    log_set_level(LOG_LEVEL_ERROR);
    node_begin(seed);
    world.now = 1000;
    struct error error;
    assert_true(config_parse(&world.config, "", "", 0, &error));
    world.inventory = (struct inventory){.count = 1, .gpus = {{.uuid = "0"}}};
    world.miner = miner_new(
        &(struct miner_setup){.clock = virtual_clock,
                              .seed = seed,
                              .launcher = {NULL, start_worker, give_work, ignore, reap, ignore},
                              .source_type_for = virtual_type_for,
                              .blocks = &world.blocks,
                              .settled = on_settled});
    reload();
}

static void check_records_against_the_node(void)
{
    const struct block_list *list = &world.blocks.list;
    for (size_t i = 0; i < list->count; i++) {
        const struct found_block *block = list->blocks[i];
        const struct virtual_block *taken = node_find(block->share.hash);
        assert_non_null(taken);
        int confirmations = node_confirmations(taken);
        if (confirmations < 0) {
            /* One that the node drops before it is asked about it counts as rejected. */
            assert_true(block_state_is_lost(block->state) || block->state == BLOCK_STALE);
        } else if (block->state != BLOCK_CONFIRMED) {
            assert_int_equal(block->state, BLOCK_ACCEPTED);
            assert_int_equal(block->confirmations, confirmations);
            assert_in_range(confirmations, 1, 100);
        } else {
            assert_int_equal(block->confirmations, confirmations);
            assert_in_range(confirmations, 101, NODE_MAX_BLOCKS);
        }
    }
    uint64_t taken = 0, on_chain = 0;
    for (size_t i = 0; i < node.count; i++) {
        taken += node.blocks[i].is_ours;
        on_chain += node.blocks[i].is_ours && node_confirmations(&node.blocks[i]) > 0;
    }
    assert_int_equal(blocks_recorded(), taken);
    assert_int_equal(tallies_good(&world.blocks.tallies), on_chain);
    assert_int_equal(world.miner->totals.blocks, on_chain);
}

static void test_a_week_of_restarts_reorganisations_and_lost_replies_loses_no_block(void **state)
{
    (void)state;
    for (uint64_t day = 0; day < 7; day++) {
        begin(day);
        for (unsigned second = 0; second < 86400; second += STEP) {
            bool has_found = step();
            /* Trouble is far more likely while a block is on its way. */
            if (!pick(has_found ? 2 : 20))
                disturb();
        }
        node.is_down = node.is_starting = node.is_busy = false;
        node.lost_percent = 0;
        assert_true(rig_pause(&world.miner->rig, NULL, INFINITY, world.now, &(struct error){""}));
        for (unsigned second = 0; second < 120; second += STEP)
            step();
        check_records_against_the_node();
        const uint64_t *states = world.blocks.tallies.by_state;
        assert_true(states[BLOCK_CONFIRMED] > 50 && states[BLOCK_ORPHANED] > 10);
        assert_true(node.lost_replies > 0);
        miner_stop(world.miner);
        miner_free(world.miner);
        block_store_free(&world.blocks);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_week_of_restarts_reorganisations_and_lost_replies_loses_no_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
