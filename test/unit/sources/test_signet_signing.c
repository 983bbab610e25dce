/* A signed signet header has only its nonces, which a GPU uses up in a fraction of a second. */
#include "common/memory.h"
#include "daemon/blocks/block_store.h"
#include "daemon/sources/node/session.h"
#include "test/harness/unit.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CALLS = 4,
    TICKS_PER_SECOND = 10,
};

#define ZEROS "0000000000000000000000000000000000000000000000000000000000000000"

/* The node's results. It lacks every other method. The PSBT has only a final script, OP_TRUE. */
static const char *const results[][2] = {
    {"validateaddress", "{\"isvalid\": true, \"scriptPubKey\": \"51\"}"},
    {"getbestblockhash", "\"" ZEROS "\""},
    {"getblocktemplate",
     "{\"version\": 536870912, \"curtime\": 1, \"height\": 1, \"coinbasevalue\": 1, \"bits\": "
     "\"1a00ffff\", \"previousblockhash\": \"" ZEROS "\", \"signet_challenge\": \"5187\", "
     "\"default_witness_commitment\": \"6a24aa21a9ed" ZEROS "\"}"},
    {"walletprocesspsbt", "{\"psbt\": \"cHNidP8AAQcBUQAA\"}"},
};

struct rpc_call {
    struct rpc_call **slot; /* NULL while the entry is free */
    struct rpc_request request;
};

static struct {
    struct rpc_call calls[MAX_CALLS];
    unsigned jobs;
    uint8_t header[HEADER_SIZE]; /* of the latest job */
} world;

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

static void answer(struct rpc_call *call, double now)
{
    struct rpc_request request = call->request;
    struct rpc_reply reply = {.outcome = RPC_UNKNOWN_METHOD};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (strcmp(results[i][0], request.method) != 0)
            continue;
        char *body = memory_format("{\"result\": %s}", results[i][1]);
        reply = (struct rpc_reply){0};
        rpc_read_reply(&reply, &request, 200, body, strlen(body));
        free(body);
    }
    reply.now = now;
    cancel_call(call->slot);
    request.done(request.context, &reply);
    rpc_reply_clear(&reply);
}

static void on_job(void *context, const struct job *job, bool fresh)
{
    (void)context, (void)fresh;
    assert_non_null(job);
    assert_int_equal(job->extranonce_size + job->version_mask, 0);
    uint8_t header[HEADER_SIZE];
    job_header(header, job, (const uint8_t[JOB_MAX_EXTRANONCE]){0});
    assert_memory_not_equal(header, world.header, HEADER_SIZE);
    memcpy(world.header, header, HEADER_SIZE);
    world.jobs++;
}

static void on_logged_in(void *context)
{
    (void)context;
}

static void on_facts(void *context, const struct node_facts *facts)
{
    (void)context, (void)facts;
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

/* Returns how many headers were signed in the ten seconds from the first. */
static unsigned count_signatures(double hashrate)
{
    memset(&world, 0, sizeof world);
    struct block_store blocks = {0};
    struct pool_config config = {.chain = "auto", .payout_address = "ours", .wallet = "signer"};
    void *memory = NULL;
    struct source_setup setup = {.reconnect_state = &memory,
                                 .config = &config,
                                 .blocks = &blocks,
                                 .job_timeout = 180,
                                 .listener = {.logged_in = on_logged_in,
                                              .job = on_job,
                                              .facts = on_facts,
                                              .notice = on_notice,
                                              .ended = on_ended}};
    double now = 1000;
    struct node_session *session =
        node_session_open(&setup, (struct rpc_client){NULL, start_call, cancel_call}, now);
    for (unsigned ticks = 0; ticks<10 * TICKS_PER_SECOND; ticks += world.jobs> 0) {
        now += 1.0 / TICKS_PER_SECOND;
        node_session_tick(session, hashrate, now);
        for (size_t i = 0; i < MAX_CALLS; i++)
            if (world.calls[i].slot)
                answer(&world.calls[i], now);
    }
    node_session_close(session);
    free(memory);
    return world.jobs;
}

static void test_a_new_header_is_signed_before_the_nonces_run_out(void **state)
{
    (void)state;
    static const double hashrates[] = {1e9, 5e9, 1.2e10, 4e10};
    for (size_t i = 0; i < COUNT_OF(hashrates); i++) {
        unsigned needed = (unsigned)(10 * hashrates[i] / 0x1p32) + 1;
        assert_in_range(count_signatures(hashrates[i]), needed, 2 * needed);
    }
}

static void test_a_slow_device_does_not_trouble_the_wallet(void **state)
{
    (void)state;
    assert_int_equal(count_signatures(3e7), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_new_header_is_signed_before_the_nonces_run_out),
        cmocka_unit_test(test_a_slow_device_does_not_trouble_the_wallet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
