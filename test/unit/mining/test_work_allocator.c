#include "common/bytes.h"
#include "daemon/mining/work_allocator.h"
#include "test/harness/unit.h"

#include <stdlib.h>

struct claim {
    struct work work;
    uint8_t extranonce[JOB_MAX_EXTRANONCE];
    uint32_t time;
};

/* As much as one work can hold. */
static bool claim_all(struct work_allocator *allocator, const struct job *job, double now,
                      struct claim *out)
{
    struct job_key key = job_key_of(job);
    if (!work_allocator_claim(allocator, job, &key, 1e18, now, &out->work, out->extranonce))
        return false;
    assert_true(work_is_valid(&out->work));
    out->time = bytes_load_le32(out->work.header + HEADER_TIME);
    return true;
}

static void test_a_small_job_is_used_up_exactly_and_never_wraps(void **state)
{
    (void)state;
    struct job job = {.version = 0x20002000,
                      .version_mask = 0x07ff2000,
                      .time = 100,
                      .time_span = 2,
                      .coinbase = (const uint8_t[8]){0},
                      .coinbase_size = 8,
                      .extranonce_size = 1};
    struct work_allocator *allocator = work_allocator_new(250);
    bool seen[3][256][2] = {0};
    double hashes = 0;
    struct claim claim;
    for (uint32_t last_time = 100; claim_all(allocator, &job, 0, &claim); last_time = claim.time) {
        assert_in_range(claim.time, last_time, 102);
        bool *place = &seen[claim.time - 100][claim.extranonce[0]]
                           [claim.work.version_first / WORK_MAX_VERSIONS];
        assert_false(*place);
        *place = true;
        hashes += (double)work_hashes(&claim.work);
    }
    assert_true(hashes == 3 * 256 * 2048 * 0x1p32);
    job.token++;
    assert_false(claim_all(allocator, &job, 0, &claim));
    free(allocator);
}

static void test_paced_time_keeps_behind_the_clock(void **state)
{
    (void)state;
    struct job job = {.time = 100, .time_span = 60, .time_is_paced = true, .time_origin = 10};
    struct work_allocator *allocator = work_allocator_new(0);
    struct claim claim;
    assert_true(claim_all(allocator, &job, 9, &claim));
    assert_false(claim_all(allocator, &job, 10.99, &claim));
    assert_true(claim_all(allocator, &job, 11, &claim));
    assert_int_equal(claim.time, 101);
    assert_false(claim_all(allocator, &job, 11.5, &claim));
    free(allocator);
}

static void test_time_does_not_overflow(void **state)
{
    (void)state;
    struct job job = {.time = UINT32_MAX, .time_span = 600};
    struct work_allocator *allocator = work_allocator_new(0);
    struct claim claim;
    assert_true(claim_all(allocator, &job, 0, &claim));
    assert_false(claim_all(allocator, &job, 0, &claim));
    free(allocator);
}

static void test_a_forgotten_job_starts_at_another_extranonce(void **state)
{
    (void)state;
    struct job job = {.coinbase = (const uint8_t[8]){0}, .coinbase_size = 8, .extranonce_size = 4};
    struct work_allocator *allocator = work_allocator_new(0);
    struct claim first, claim;
    assert_true(claim_all(allocator, &job, 0, &first));
    for (job.bits = 2000; job.bits--;)
        assert_true(claim_all(allocator, &job, 0, &claim));
    assert_memory_not_equal(first.extranonce, claim.extranonce, 4);
    free(allocator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_small_job_is_used_up_exactly_and_never_wraps),
        cmocka_unit_test(test_paced_time_keeps_behind_the_clock),
        cmocka_unit_test(test_time_does_not_overflow),
        cmocka_unit_test(test_a_forgotten_job_starts_at_another_extranonce),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
