/* The real node session paces a virtual signet, which retargets as Bitcoin Core does. No hash is
 * computed: the clock jumps over each rest, and over a search of random length. */
#include "common/clock.h"
#include "common/memory.h"
#include "daemon/chain/retarget.h"
#include "test/harness/node_fixture.h"
#include "test/harness/unit.h"

#include <math.h>
#include <string.h>

enum {
    DAY = 86400,
    PERIOD = 2016,
    TWO_WEEKS = 14 * DAY,
    EASIEST_BITS = 0x1e0377ae,
    REFRESH = 20, /* seconds after which a search goes on with a later time */
};

static const double gpu_rate = 25e9, cpu_rate = 30e6;

static struct {
    uint64_t random;
    double now;
    uint32_t height, tip_time, period_start; /* the last is the time of the period's first block */
    uint32_t bits;                           /* of the next block */
    double highest;                          /* difficulty so far */

    struct node_facts facts;
    uint32_t job_time; /* 0 unless a job is being offered */
} world;

static double target_of(uint32_t bits)
{
    return ldexp(bits & 0xffffff, 8 * (int)((bits >> 24) - 3));
}

static double difficulty(void)
{
    return target_of(0x1d00ffff) / target_of(world.bits);
}

static void retarget(void)
{
    double span = fmin(fmax(world.tip_time - world.period_start, TWO_WEEKS / 4.0), TWO_WEEKS * 4);
    double target = fmin(target_of(world.bits) * span / TWO_WEEKS, target_of(EASIEST_BITS));
    uint32_t size = 3;
    for (; target >= 0x800000; size++)
        target /= 256;
    world.bits = size << 24 | (uint32_t)target;
    world.highest = fmax(world.highest, difficulty());
}

static void add_block(uint32_t time)
{
    world.tip_time = time;
    if (++world.height % PERIOD == 0)
        world.period_start = time;
    else if (world.height % PERIOD == PERIOD - 1)
        retarget();
}

/* A block's hash is its height. Returns NULL for a method that this node lacks. */
static char *result_of(const char *method)
{
    if (strcmp(method, "getbestblockhash") == 0)
        return memory_format("\"%064x\"", world.height);
    if (strcmp(method, "getblockchaininfo") == 0)
        return memory_format(
            "{\"chain\":\"signet\",\"bestblockhash\":\"%064x\",\"blocks\":%u,\"time\":%u}",
            world.height, world.height, world.tip_time);
    if (strcmp(method, "getblocktemplate") == 0)
        return memory_format("{\"version\":4,\"curtime\":%u,\"height\":%u,\"bits\":\"%08x\","
                             "\"coinbasevalue\":1,\"previousblockhash\":\"%064x\"}",
                             (uint32_t)world.now, world.height + 1, world.bits, world.height);
    if (strcmp(method, "validateaddress") == 0)
        return memory_format("{\"isvalid\":true,\"scriptPubKey\":\"51\"}");
    return NULL;
}

static void on_job(void *context, const struct job *job, bool fresh)
{
    (void)context, (void)fresh;
    world.job_time = job ? job->time : 0;
}

static void on_rest(void *context, const struct job *job)
{
    (void)job;
    on_job(context, NULL, false);
}

static void on_facts(void *context, const struct node_facts *facts)
{
    (void)context;
    world.facts = *facts;
    world.facts.rest_until = world.now + round(10 * (facts->rest_until - clock_unix())) / 10;
}

/* Mines for so many seconds, as one run of the daemon. */
static void mine(double seconds, double hashrate, double block_interval, double max_difficulty)
{
    struct node_fixture node = {.config = {.chain = "signet",
                                           .payout_address = "ours",
                                           .block_interval = block_interval,
                                           .max_difficulty = max_difficulty},
                                .listener = {.job = on_job, .rest = on_rest, .facts = on_facts},
                                .result_of = result_of};
    node_fixture_open(&node);
    for (double end = world.now + seconds; world.now < end;) {
        node_fixture_step(&node, hashrate, world.now);
        if (world.job_time) {
            double luck = -log((double)(unit_random(&world.random) % 1000000 + 1) / 1e6);
            double search = luck * difficulty() * 0x1p32 / hashrate;
            add_block(world.job_time + REFRESH * (uint32_t)(search / REFRESH));
            world.job_time = 0;
            world.now += search + 0.3; /* by then, the session asks for the tip again */
        } else {
            world.now = fmax(world.now, world.facts.rest_until) + 0.1;
        }
    }
    node_fixture_close(&node);
}

static int begin(void **state)
{
    (void)state;
    memset(&world, 0, sizeof world);
    world.random = 1;
    world.now = 1.8e9;
    world.tip_time = world.period_start = 1598918400; /* that of a signet's genesis block */
    world.bits = EASIEST_BITS;
    return 0;
}

static void test_for_a_year_a_gpu_keeps_the_difficulty_just_under_its_limit(void **state)
{
    (void)state;
    mine(365 * DAY, gpu_rate, 30, 0.01);
    assert_true(world.highest <= 0.01 && difficulty() > 0.0099);
    assert_in_range(world.height, 28 * PERIOD, 29 * PERIOD);
}

static void test_without_a_limit_the_forecast_comes_true_and_a_limit_undoes_it(void **state)
{
    (void)state;
    struct retarget_forecast forecast =
        retarget_forecast((struct retarget_pace){difficulty(), 1, cpu_rate, 30});
    mine(0.9 * forecast.seconds, cpu_rate, 30, 0);
    assert_true(difficulty() < 0.9 * forecast.difficulty);
    mine(0.2 * forecast.seconds, cpu_rate, 30, 0);
    assert_true(forecast.difficulty > 3 && fabs(difficulty() / forecast.difficulty - 1) < 0.1);

    mine(130 * DAY, cpu_rate, 30, 0.5);
    assert_true(difficulty() <= 0.5);
}

static void test_ten_minutes_between_blocks_are_forecast_to_change_nearly_nothing(void **state)
{
    (void)state;
    assert_true(retarget_forecast((struct retarget_pace){0.01, 1, gpu_rate, 600}).difficulty <
                0.0102);
    assert_true(retarget_forecast((struct retarget_pace){0.01, 1, gpu_rate, 601}).seconds == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_for_a_year_a_gpu_keeps_the_difficulty_just_under_its_limit,
                               begin),
        cmocka_unit_test_setup(test_without_a_limit_the_forecast_comes_true_and_a_limit_undoes_it,
                               begin),
        cmocka_unit_test(test_ten_minutes_between_blocks_are_forecast_to_change_nearly_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
