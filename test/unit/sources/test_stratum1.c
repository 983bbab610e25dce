#include "common/bytes.h"
#include "common/text/hex.h"
#include "daemon/sources/pending.h"
#include "daemon/sources/protocol.h"
#include "test/harness/protocol_fixture.h"
#include "test/harness/unit.h"

#include <stdlib.h>
#include <string.h>

static struct protocol_fixture fixture;
static void *session;

static void hear(const char *lines)
{
    stratum1_protocol.receive(session, (const uint8_t *)lines, strlen(lines), 0);
}

/* The example in Slush's description of the protocol, which was a block on testnet3. */
static void hear_job_called(const char *id, const char *is_clean)
{
    hear("{\"method\":\"mining.notify\",\"params\":[\"");
    hear(id);
    hear("\","
         "\"4d16b6f85af6e2198f44ae2a6de67f78487ae5611b77c6c0440b921e00000000\","
         "\"01000000010000000000000000000000000000000000000000000000000000000000000000ffffffff2002"
         "0862062f503253482f04b8864e5008\",\"072f736c7573682f000000000100f2052a010000001976a914d2"
         "3fcdf86f7e756a64a7a9688ef9903327048ed988ac00000000\",[],\"00000002\",\"1c2ac4af\","
         "\"504e86b9\",");
    hear(is_clean);
    hear("]}\n");
}

static void hear_job(void)
{
    hear_job_called("bf", "false");
}

static int open_session(void **state)
{
    (void)state;
    protocol_fixture_init(&fixture);
    session = stratum1_protocol.open(&fixture.setup, 0, 0);
    return 0;
}

static void log_in(void)
{
    hear("{\"id\":2,\"result\":[[],\"08000002\",4]}\n{\"id\":3,\"result\":true}\n");
    hear_job();
}

static int close_session(void **state)
{
    (void)state;
    stratum1_protocol.close(session);
    free(fixture.job);
    return 0;
}

static void test_a_captured_job_gives_its_real_block(void **state)
{
    (void)state;
    log_in();
    struct share share = protocol_fixture_share(&fixture);
    share.extranonce[3] = 1;
    job_header(share.header, fixture.job, share.extranonce);
    bytes_store_le32(share.header + HEADER_TIME, 0x504e86ed);
    bytes_store_le32(share.header + HEADER_NONCE, 0xb2957c02);
    hash_sha256d(share.hash, share.header, HEADER_SIZE);
    char hex[HEX_SIZE(HASH_SIZE)];
    assert_string_equal(hex_encode_hash(hex, share.hash),
                        "000000002076870fe65a2b6eeed84fa892c0db924f1482243a6247d931dcab32");
    stratum1_protocol.submit(session, &share, 0);
    assert_contains(fixture.sent, "[\"worker\",\"bf\",\"00000001\",\"504e86ed\",\"b2957c02\"]");
}

static void test_zeros_are_sent_in_full_and_an_unanswered_share_expires(void **state)
{
    (void)state;
    hear("{\"id\":1,\"result\":{\"version-rolling\":true,\"version-rolling.mask\":\"e000\"}}\n");
    log_in();
    struct share share = protocol_fixture_share(&fixture);
    stratum1_protocol.submit(session, &share, 0);
    assert_contains(fixture.sent, "\"00000000\",\"504e86b9\",\"00000000\",\"00000000\"]");
    stratum1_protocol.tick(session, 0, SOURCE_REPLY_TIMEOUT + 1);
    hear("{\"id\":6,\"result\":true}\n");
    assert_int_equal(fixture.verdicts[VERDICT_UNANSWERED], 1);
    assert_int_equal(fixture.verdicts[VERDICT_ACCEPTED], 0);
}

static void test_a_rise_counts_at_once_and_a_fall_from_the_next_job_unless_refused(void **state)
{
    (void)state;
    log_in();
    struct share share = protocol_fixture_share(&fixture);
    share.hash[27] = 0x80; /* of difficulty 2 */
    hear("{\"method\":\"mining.set_difficulty\",\"params\":[8]}\n");
    stratum1_protocol.submit(session, &share, 0);
    assert_int_equal(fixture.verdicts[VERDICT_WITHHELD], 1);
    hear("{\"method\":\"mining.set_difficulty\",\"params\":[4]}\n");
    assert_near(target_difficulty(fixture.job->target.bytes), 8, 0);
    hear_job();
    assert_near(target_difficulty(fixture.job->target.bytes), 4, 0);

    share = protocol_fixture_share(&fixture);
    share.hash[27] = 0x30; /* of difficulty 5.3 */
    stratum1_protocol.submit(session, &share, 0);
    hear("{\"id\":6,\"result\":false}\n");
    assert_near(target_difficulty(fixture.job->target.bytes), 8, 0);
    hear_job();
    assert_near(target_difficulty(fixture.job->target.bytes), 4, 0);
    hear("{\"method\":\"mining.set_difficulty\",\"params\":[2]}\n");
    hear_job();
    assert_near(target_difficulty(fixture.job->target.bytes), 4, 0);
    assert_int_equal(fixture.learnt.fall_rule, FALL_FROM_SECOND_JOB);
}

static void test_a_share_outside_a_new_mask_is_withheld(void **state)
{
    (void)state;
    hear("{\"method\":\"mining.set_version_mask\",\"params\":[\"1fffe000\"]}\n");
    log_in();
    struct share share = protocol_fixture_share(&fixture);
    share.header[2] = 0x10;
    hear("{\"method\":\"mining.set_version_mask\",\"params\":[\"0000e000\"]}\n");
    stratum1_protocol.submit(session, &share, 0);
    assert_int_equal(fixture.verdicts[VERDICT_WITHHELD], 1);
}

static void test_a_block_is_sent_though_its_job_was_replaced_and_the_difficulty_rose(void **state)
{
    (void)state;
    log_in();
    struct share share = protocol_fixture_share(&fixture);
    share.hash[27] = 0x80;
    hear("{\"method\":\"mining.set_difficulty\",\"params\":[8]}\n");
    hear_job_called("c0", "true");
    stratum1_protocol.submit(session, &share, 0);
    assert_int_equal(fixture.verdicts[VERDICT_STALE], 1);
    assert_null(strstr(fixture.sent, "mining.submit"));
    share.is_block = true;
    stratum1_protocol.submit(session, &share, 0);
    assert_contains(fixture.sent, "[\"worker\",\"bf\",");
}

static void test_a_late_reply_is_no_breach_but_a_second_one_is(void **state)
{
    (void)state;
    log_in();
    struct share share = protocol_fixture_share(&fixture);
    stratum1_protocol.submit(session, &share, 0);
    stratum1_protocol.submit(session, &share, 10);
    stratum1_protocol.tick(session, 0, SOURCE_REPLY_TIMEOUT + 1);
    hear("{\"id\":7,\"result\":true}\n{\"id\":6,\"result\":true}\n");
    assert_int_equal(fixture.breaches, 0);
    hear("{\"id\":7,\"result\":true}\n");
    assert_int_equal(fixture.breaches, 1);
}

static void test_a_log_in_that_is_never_answered_ends(void **state)
{
    (void)state;
    hear_job();
    stratum1_protocol.tick(session, 0, SOURCE_REPLY_TIMEOUT);
    assert_false(fixture.is_over);
    stratum1_protocol.tick(session, 0, SOURCE_REPLY_TIMEOUT + 1);
    assert_true(fixture.is_over && !fixture.job);
}

static void submit_a_share(void)
{
    struct share share = protocol_fixture_share(&fixture);
    stratum1_protocol.submit(session, &share, 0);
}

static void connect_anew(void)
{
    stratum1_protocol.close(session);
    fixture.is_over = false;
    session = stratum1_protocol.open(&fixture.setup, 0, 0);
    log_in();
}

static void test_a_refused_share_is_stale_if_and_only_if_its_job_has_ended(void **state)
{
    (void)state;
    log_in();
    submit_a_share();
    submit_a_share();
    hear("{\"id\":6,\"error\":[21,\"Stale\"]}\n{\"id\":7,\"result\":true}\n");
    stratum1_protocol.tick(session, 0, PENDING_JOB_WAIT);
    assert_int_equal(fixture.verdicts[VERDICT_REJECTED], 1);

    /* One refusal overtakes the job that explains it, and the other names another cause. */
    submit_a_share();
    submit_a_share();
    hear("{\"id\":8,\"error\":[21,\"Stale\"]}\n");
    hear_job_called("c0", "true");
    hear("{\"id\":9,\"error\":[20,\"Other\"]}\n");
    stratum1_protocol.tick(session, 0, PENDING_JOB_WAIT);
    assert_int_equal(fixture.verdicts[VERDICT_STALE], 2);
    assert_int_equal(fixture.verdicts[VERDICT_REJECTED], 1);
    assert_false(fixture.is_over);
}

static void test_a_pool_that_disowns_its_only_job_is_asked_for_another_once(void **state)
{
    (void)state;
    log_in();
    for (int connection = 0; connection < 2; connection++) {
        submit_a_share();
        hear("{\"id\":6,\"error\":[21,\"Job not found\"]}\n");
        stratum1_protocol.tick(session, 0, PENDING_JOB_WAIT);
        assert_int_equal(fixture.is_over, connection == 0);
        connect_anew();
    }
}

static void test_a_forgotten_log_in_is_made_again_and_fails_only_if_that_does_not_help(void **state)
{
    (void)state;
    log_in();
    for (int connection = 0; connection < 2; connection++) {
        submit_a_share();
        hear("{\"id\":6,\"error\":[24,\"Who?\"]}\n");
        assert_true(fixture.is_over);
        assert_int_equal(fixture.cause, connection ? FAILURE_LOGIN : FAILURE_NONE);
        connect_anew();
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_session, close_session)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_captured_job_gives_its_real_block),
        TEST(test_zeros_are_sent_in_full_and_an_unanswered_share_expires),
        TEST(test_a_rise_counts_at_once_and_a_fall_from_the_next_job_unless_refused),
        TEST(test_a_share_outside_a_new_mask_is_withheld),
        TEST(test_a_block_is_sent_though_its_job_was_replaced_and_the_difficulty_rose),
        TEST(test_a_late_reply_is_no_breach_but_a_second_one_is),
        TEST(test_a_log_in_that_is_never_answered_ends),
        TEST(test_a_refused_share_is_stale_if_and_only_if_its_job_has_ended),
        TEST(test_a_pool_that_disowns_its_only_job_is_asked_for_another_once),
        TEST(test_a_forgotten_log_in_is_made_again_and_fails_only_if_that_does_not_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
