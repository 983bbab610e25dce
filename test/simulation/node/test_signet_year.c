/* The real node session paces a virtual signet, which retargets as Bitcoin Core does. No hash is
 * computed: the clock jumps over each rest, and over a search of random length. */
#include "common/clock.h"
#include "common/memory.h"
#include "daemon/blocks/block_store.h"
#include "daemon/chain/retarget.h"
#include "daemon/sources/node/session.h"
#include "test/harness/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DAY = 86400,
    PERIOD = 2016,
    TWO_WEEKS = 14 * DAY,
    EASIEST_BITS = 0x1e0377ae,
    MAX_CALLS = 4,
    REFRESH = 20, /* seconds after which a search goes on with a later time */
};

static const double gpu_rate = 25e9, cpu_rate = 30e6;

struct rpc_call {
    struct rpc_call **slot; /* NULL while the entry is free */
    struct rpc_request request;
};

static struct {
    uint64_t random;
    double now;
    uint32_t height, tip_time, period_start; /* the last is the time of the period's first block */
    uint32_t bits;                           /* of the next block */
    double highest;                          /* difficulty so far */
    struct rpc_call calls[MAX_CALLS];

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
static char *reply_body(const char *method)
{
    if (strcmp(method, "getbestblockhash") == 0)
        return memory_format("{\"result\":\"%064x\"}", world.height);
    if (strcmp(method, "getblockchaininfo") == 0)
        return memory_format("{\"result\":{\"chain\":\"signet\",\"bestblockhash\":\"%064x\","
                             "\"blocks\":%u,\"time\":%u}}",
                             world.height, world.height, world.tip_time);
    if (strcmp(method, "getblocktemplate") == 0)
        return memory_format("{\"result\":{\"version\":4,\"curtime\":%u,\"height\":%u,\"bits\":"
                             "\"%08x\",\"coinbasevalue\":1,\"previousblockhash\":\"%064x\"}}",
                             (uint32_t)world.now, world.height + 1, world.bits, world.height);
    if (strcmp(method, "validateaddress") == 0)
        return memory_format("{\"result\":{\"isvalid\":true,\"scriptPubKey\":\"51\"}}");
    return NULL;
}

static void start_call(void *context, struct rpc_call **slot, const struct rpc_request *request)
{
    (void)context;
    size_t i = 0;
    while (world.calls[i].slot)
        assert_true(++i < MAX_CALLS);
    world.calls[i] = (struct rpc_call){slot, *request};
    *slot = &world.calls[i];
}

static void cancel_call(struct rpc_call **slot)
{
    free((*slot)->request.params);
    (*slot)->slot = NULL;
    *slot = NULL;
}

static void answer_all_calls(void)
{
    for (size_t i = 0; i < MAX_CALLS;) {
        if (!world.calls[i].slot) {
            i++;
            continue;
        }
        struct rpc_request request = world.calls[i].request;
        char *body = reply_body(request.method);
        struct rpc_reply reply = {.now = world.now};
        rpc_read_reply(&reply, &request, body ? 200 : 404, body ? body : "",
                       body ? strlen(body) : 0);
        free(body);
        cancel_call(world.calls[i].slot);
        request.done(request.context, &reply);
        rpc_reply_clear(&reply);
        i = 0;
    }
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

static void on_logged_in(void *context)
{
    (void)context;
}

static void on_notice(void *context, enum log_level level, const char *text)
{
    (void)context, (void)level, (void)text;
}

static void on_ended(void *context, const struct failure *failure, const char *message)
{
    (void)context, (void)message;
    fail_msg("the source ended: %s", failure->reason);
}

/* Mines for so many seconds, as one run of the daemon. */
static void mine(double seconds, double hashrate, double block_interval, double max_difficulty)
{
    struct block_store blocks = {0};
    struct pool_config config = {.chain = "signet",
                                 .payout_address = "ours",
                                 .block_interval = block_interval,
                                 .max_difficulty = max_difficulty};
    void *memory = NULL;
    struct source_setup setup = {.config = &config,
                                 .blocks = &blocks,
                                 .job_timeout = 180,
                                 .reconnect_state = &memory,
                                 .listener = {.logged_in = on_logged_in,
                                              on_job,
                                              on_rest,
                                              on_facts,
                                              .notice = on_notice,
                                              .ended = on_ended}};
    struct node_session *session =
        node_session_open(&setup, (struct rpc_client){NULL, start_call, cancel_call}, world.now);
    for (double end = world.now + seconds; world.now < end;) {
        node_session_tick(session, hashrate, world.now);
        answer_all_calls();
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
    node_session_close(session);
    node_session_forget(memory);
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
