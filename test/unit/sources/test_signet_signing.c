/* A signed signet header has only its nonces, which a GPU uses up in a fraction of a second. */
#include "common/memory.h"
#include "test/harness/node_fixture.h"
#include "test/harness/unit.h"

#include <string.h>

enum {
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

static struct {
    unsigned jobs;
    uint8_t header[HEADER_SIZE]; /* of the latest job */
} world;

static char *result_of(const char *method)
{
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (strcmp(results[i][0], method) == 0)
            return memory_format("%s", results[i][1]);
    return NULL;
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

/* Returns how many headers were signed in the ten seconds from the first. */
static unsigned count_signatures(double hashrate)
{
    memset(&world, 0, sizeof world);
    struct node_fixture node = {
        .config = {.chain = "auto", .payout_address = "ours", .wallet = "signer"},
        .listener.job = on_job,
        .result_of = result_of};
    node_fixture_open(&node);
    for (unsigned tick = 0; tick < 10 * TICKS_PER_SECOND; tick++)
        node_fixture_step(&node, hashrate, 1000 + (double)tick / TICKS_PER_SECOND);
    node_fixture_close(&node);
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
