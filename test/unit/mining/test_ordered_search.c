#include "common/bytes.h"
#include "common/memory.h"
#include "daemon/mining/scheduler.h"
#include "test/harness/unit.h"

/* Here a header is known by one number, with its time above its nonce. */
static uint64_t number_of(const uint8_t header[HEADER_SIZE], uint32_t nonce)
{
    return (uint64_t)bytes_load_le32(header + HEADER_TIME) << 32 | nonce;
}

static void make_header(uint8_t out[HEADER_SIZE], uint64_t number, uint32_t bits)
{
    bytes_store_le32(out + HEADER_TIME, (uint32_t)(number >> 32));
    bytes_store_le32(out + HEADER_BITS, bits);
    bytes_store_le32(out + HEADER_NONCE, (uint32_t)number);
}

static struct ordered_search begin(uint64_t first, uint32_t bits, bool rolls_time)
{
    uint8_t header[HEADER_SIZE] = {0};
    make_header(header, first, bits);
    struct ordered_search search;
    assert_true(ordered_search_begin(&search, header, rolls_time, &(struct error){""}));
    return search;
}

static uint64_t first_not_ruled_out(const struct ordered_search *search)
{
    uint8_t header[HEADER_SIZE];
    ordered_search_header(search, header);
    return number_of(header, bytes_load_le32(header + HEADER_NONCE));
}

/* A quarter of the works are lost, each with any part of its hits. */
static void end_at_random(struct ordered_search *search, const struct work *work,
                          const uint64_t *hits, size_t hit_count, uint64_t *seed)
{
    bool is_complete = unit_random(seed) % 4;
    for (size_t i = 0; i < hit_count; i++) {
        uint8_t header[HEADER_SIZE] = {0};
        make_header(header, hits[i], 0);
        if (hits[i] - number_of(work->header, work->nonce_first) < work->nonce_count &&
            (is_complete || unit_random(seed) % 2))
            ordered_search_add_hit(search, header);
    }
    ordered_search_end_work(search, work, is_complete);
}

static void the_answer_is_the_first_hit_however_works_end_or_are_lost(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 2000; round++) {
        uint64_t seed = round, first = unit_random(&seed) >> 1, hits[5], lowest = UINT64_MAX;
        for (size_t i = 0; i < COUNT_OF(hits); i++) {
            hits[i] = first + unit_random(&seed) % (round % 10 ? 8 * WORK_NONCES : 3);
            lowest = hits[i] < lowest ? hits[i] : lowest;
        }
        struct ordered_search search = begin(first, 0x1b00ffff, true);
        struct work works[6];
        size_t count = 0;
        while (!ordered_search_is_over(&search)) {
            while (count < COUNT_OF(works) &&
                   ordered_search_cut(&search, (double)(unit_random(&seed) >> 31), &works[count]))
                assert_true(work_is_valid(&works[count++]));
            struct work *work = &works[unit_random(&seed) % count];
            end_at_random(&search, work, hits, COUNT_OF(hits), &seed);
            *work = works[--count];
            assert_in_range(first_not_ruled_out(&search), first, lowest);
        }
        assert_true(search.has_hit);
        assert_int_equal(first_not_ruled_out(&search), lowest);
        ordered_search_free(&search);
    }
}

static uint64_t count_headers(uint64_t first, bool rolls_time)
{
    struct ordered_search search = begin(first, 0x1b00ffff, rolls_time);
    uint64_t count = 0;
    for (struct work work; ordered_search_cut(&search, 1e9, &work); count += work_hashes(&work)) {
        assert_int_equal(number_of(work.header, work.nonce_first), first + count);
        assert_false(ordered_search_is_over(&search));
        ordered_search_end_work(&search, &work, true);
    }
    assert_true(ordered_search_is_over(&search) && !search.has_hit);
    ordered_search_free(&search);
    return count;
}

static void a_search_without_a_hit_ends_after_its_last_header(void **state)
{
    (void)state;
    assert_int_equal(count_headers(0, false), WORK_NONCES);
    assert_int_equal(count_headers(5 * WORK_NONCES - 1, false), 1);
    assert_int_equal(count_headers(UINT64_MAX - WORK_NONCES - 6, true), WORK_NONCES + 7);
}

static void work_is_small_for_an_easy_target_and_as_asked_for_a_hard_one(void **state)
{
    (void)state;
    static const struct {
        uint32_t bits, threshold;
        uint64_t nonces;
    } cases[] = {{0x207fffff, 0x7fffff00, 1024}, {0x1c028f59, 0, WORK_NONCES}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ordered_search search = begin(0, cases[i].bits, true);
        struct work work;
        assert_true(ordered_search_cut(&search, 5e9, &work));
        assert_int_equal(work.nonce_count, cases[i].nonces);
        assert_int_equal(work.threshold, cases[i].threshold);
        ordered_search_free(&search);
    }
}

static void keep_first_work(void *worker, const struct message *message)
{
    struct work *first = worker;
    if (!first->id && message->type != MESSAGE_CANCEL)
        *first = message->work;
}

/* A device's queue closes like this when it overheats. */
static void the_scheduler_gives_cancelled_work_to_another_device(void **state)
{
    (void)state;
    struct ordered_search search = begin(77, 0x1b00ffff, false);
    struct scheduler *scheduler = scheduler_new(0);
    struct job_queue jobs = {.search = &search};
    struct job job = job_from_header(search.first);
    scheduler_add_job_queue(scheduler, &jobs);
    scheduler_set_weight(scheduler, &jobs, 1);
    scheduler_set_job(&jobs, &job, 0);

    struct work first[2] = {0};
    struct device_queue devices[2];
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        devices[i] = (struct device_queue){&first[i], keep_first_work, .duty = 100};
        scheduler_add_device(scheduler, &devices[i], 1e6);
    }
    scheduler_open_device(scheduler, &devices[0], true, 1);
    scheduler_open_device(scheduler, &devices[0], false, 2);
    struct report report = {first[0].id, first[0].nonce_count - 1, .finished = true};
    assert_true(scheduler_report(scheduler, &devices[0], &report, 3, &(struct hit_counts){0},
                                 &(struct error){""}));
    scheduler_open_device(scheduler, &devices[1], true, 4);
    assert_int_equal(first[0].nonce_first, 77);
    assert_int_equal(first[1].nonce_first, 77);

    for (size_t i = 0; i < COUNT_OF(devices); i++)
        scheduler_remove_device(scheduler, &devices[i]);
    assert_int_equal(search.pending_count, 0);
    scheduler_remove_job_queue(scheduler, &jobs);
    scheduler_free(scheduler);
    ordered_search_free(&search);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_answer_is_the_first_hit_however_works_end_or_are_lost),
        cmocka_unit_test(a_search_without_a_hit_ends_after_its_last_header),
        cmocka_unit_test(work_is_small_for_an_easy_target_and_as_asked_for_a_hard_one),
        cmocka_unit_test(the_scheduler_gives_cancelled_work_to_another_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
