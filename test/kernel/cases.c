#include "test/kernel/cases.h"

#include <endian.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "test/harness/unit.h"

static const char block_125552[] =
    "0100000081cd02ab7e569e8bcd9317e2fe99f2de44d49ab2b8851ba4a308000000000000e320b6c2fffc8d75"
    "0423db8b1eb942ae710e951ed797f7affc8892b0f1fc122bc7f5d74df2b9441a42a14695";
static const uint32_t block_125552_nonce = 0x9546a142;

/* What a test may search, and the launch that does it. */
struct fixture {
    uint8_t header[80];
    uint32_t versions[KERNEL_MAX_VERSIONS];
    uint64_t seed;
    struct trial launch;
};

void trial_place(struct trial *trial, uint64_t address)
{
    trial->arguments.table = address + offsetof(struct trial, table);
    trial->arguments.counters = address + offsetof(struct trial, counters);
    trial->arguments.hits = address + offsetof(struct trial, hits);
    trial->arguments.stop = address + offsetof(struct trial, stop);
}

static uint32_t draw(struct fixture *fixture)
{
    return (uint32_t)unit_random(&fixture->seed);
}

static void draw_work(struct fixture *fixture)
{
    unit_random_bytes(&fixture->seed, fixture->header, sizeof fixture->header);
    for (size_t i = 0; i < KERNEL_MAX_VERSIONS; i++)
        fixture->versions[i] = draw(fixture);
}

static uint32_t reference_top(const struct fixture *fixture, struct kernel_hit at)
{
    uint32_t words[20];
    memcpy(words, fixture->header, sizeof words);
    words[0] = htole32(fixture->versions[at.version_index]);
    words[19] = htole32(at.nonce);
    uint8_t once[32];
    uint32_t twice[8];
    crypto_hash_sha256(once, (const uint8_t *)words, sizeof words);
    crypto_hash_sha256((uint8_t *)twice, once, sizeof once);
    return le32toh(twice[7]);
}

/* Takes as many of the versions as the variant accepts. */
static struct trial *prepare(struct fixture *fixture, uint32_t versions, uint32_t first,
                             uint64_t count, uint32_t threshold)
{
    struct trial *trial = &fixture->launch;
    trial->arguments = (struct kernel_arguments){.nonce_first = first,
                                                 .nonce_count = count,
                                                 .threshold = threshold,
                                                 .hit_capacity = TRIAL_MAX_HITS};
    trial->counters = (struct kernel_counters){0};
    trial->stop = 0;
    memset(trial->hits, 0xff, sizeof trial->hits);
    uint32_t limit = trial->variant->max_versions;
    kernel_prepare(&trial->arguments, &trial->table, fixture->header, fixture->versions,
                   versions < limit ? versions : limit);
    return trial;
}

static uint64_t place_in_order(const struct kernel_hit *hit)
{
    return (uint64_t)hit->nonce << 32 | hit->version_index;
}

static int compare_hits(const void *left, const void *right)
{
    return (place_in_order(left) > place_in_order(right)) -
           (place_in_order(left) < place_in_order(right));
}

/* Fails unless the hits are exactly libsodium's and the count of hashes is right. */
static uint64_t search(struct fixture *fixture, uint32_t versions, uint32_t first, uint32_t count,
                       uint32_t threshold)
{
    struct trial *trial = prepare(fixture, versions, first, count, threshold);
    trial_run(trial);
    versions = trial->arguments.version_count;
    assert_int_equal(trial->counters.hashes, (uint64_t)count * versions);
    assert_in_range(trial->counters.hits, 0, TRIAL_MAX_HITS - 1);
    qsort(trial->hits, trial->counters.hits, sizeof trial->hits[0], compare_hits);
    uint64_t found = 0;
    for (uint32_t i = 0; i < count * versions; i++) {
        struct kernel_hit at = {first + i / versions, i % versions};
        if (reference_top(fixture, at) <= threshold)
            assert_int_equal(place_in_order(&trial->hits[found++]), place_in_order(&at));
    }
    assert_int_equal(trial->counters.hits, found);
    return found;
}

static uint32_t block_nonces(const struct fixture *fixture)
{
    return fixture->launch.variant->threads * fixture->launch.variant->nonces_per_thread;
}

static void test_a_real_block_is_found_at_the_hardest_threshold(void **state)
{
    struct fixture *fixture = *state;
    unit_from_hex(fixture->header, sizeof fixture->header, block_125552);
    fixture->versions[fixture->launch.variant->max_versions > 1 ? 2 : 0] = 1;
    assert_int_equal(search(fixture, 3, block_125552_nonce - 700, 1000, 0), 1);
    assert_int_equal(fixture->launch.hits[0].nonce, block_125552_nonce);
}

static void test_random_work_gives_exactly_the_reference_hits(void **state)
{
    struct fixture *fixture = *state;
    static const uint32_t version_counts[] = {1, 2, 3, 16, 127, 128, 1023, 1024};
    for (unsigned turn = 0; turn < 16; turn++) {
        draw_work(fixture);
        uint32_t versions = version_counts[turn % 8], most = fixture->launch.variant->max_versions;
        versions = most > 1 && versions > most ? 7 + turn : versions;
        uint32_t count = 1 + draw(fixture) % (40000 / versions);
        search(fixture, versions, draw(fixture) % (UINT32_MAX - count), count,
               draw(fixture) >> turn);
    }
}

static void test_ranges_end_exactly_at_both_ends_of_the_nonces(void **state)
{
    struct fixture *fixture = *state;
    uint32_t threads = fixture->launch.variant->threads;
    uint32_t block = block_nonces(fixture);
    const uint32_t counts[] = {1, 31, 33, threads + 1, block - 1, block, block + 1};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        assert_true(search(fixture, 3, 0, counts[i], UINT32_MAX) >= counts[i]);
        assert_true(search(fixture, 3, 0 - counts[i], counts[i], UINT32_MAX) >= counts[i]);
    }
}

static void test_a_hash_equal_to_the_threshold_is_a_hit(void **state)
{
    struct fixture *fixture = *state;
    for (int turn = 0; turn < 8; turn++) {
        uint32_t nonce = draw(fixture);
        uint32_t top = reference_top(fixture, (struct kernel_hit){nonce, 0});
        assert_int_equal(search(fixture, 1, nonce, 1, top), 1);
        assert_int_equal(search(fixture, 1, nonce, 1, top - 1), 0);
    }
}

static void test_a_full_buffer_is_counted_and_not_overrun(void **state)
{
    struct trial *trial = prepare(*state, 1, 1000, 500, UINT32_MAX);
    trial->arguments.hit_capacity = 10;
    trial_run(trial);
    assert_int_equal(trial->counters.hits, 500);
    for (size_t i = 0; i < 10; i++)
        assert_in_range(trial->hits[i].nonce, 1000, 1499);
    for (size_t i = 10; i < 500; i++)
        assert_int_equal(place_in_order(&trial->hits[i]), UINT64_MAX);
}

static void test_only_a_later_generation_stops_a_launch(void **state)
{
    static const struct {
        uint32_t generation, stop, hashes;
    } cases[] = {{7, 7, 9}, {7, 6, 9}, {7, 8, 0}, {UINT32_MAX, 0, 0}, {0, UINT32_MAX, 9}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct trial *trial = prepare(*state, 1, 0, 9, UINT32_MAX);
        trial->arguments.generation = cases[i].generation;
        trial->stop = cases[i].stop;
        trial_run(trial);
        assert_int_equal(trial->counters.hashes, cases[i].hashes);
        assert_int_equal(trial->counters.hits, cases[i].hashes);
    }
}

static void test_the_grid_covers_a_range_with_no_spare_block(void **state)
{
    struct fixture *fixture = *state;
    const uint64_t block = block_nonces(fixture);
    const uint64_t counts[] = {1, block, block + 1, UINT32_MAX, UINT64_C(1) << 32};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++)
        assert_in_range(kernel_grid(fixture->launch.variant, counts[i]) * block, counts[i],
                        counts[i] + block - 1);
}

int run_kernel_cases(const struct kernel_variant *variant)
{
    static struct fixture fixture;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_a_real_block_is_found_at_the_hardest_threshold, &fixture),
        cmocka_unit_test_prestate(test_random_work_gives_exactly_the_reference_hits, &fixture),
        cmocka_unit_test_prestate(test_ranges_end_exactly_at_both_ends_of_the_nonces, &fixture),
        cmocka_unit_test_prestate(test_a_hash_equal_to_the_threshold_is_a_hit, &fixture),
        cmocka_unit_test_prestate(test_a_full_buffer_is_counted_and_not_overrun, &fixture),
        cmocka_unit_test_prestate(test_only_a_later_generation_stops_a_launch, &fixture),
        cmocka_unit_test_prestate(test_the_grid_covers_a_range_with_no_spare_block, &fixture),
    };
    fixture.launch.variant = variant;
    draw_work(&fixture);
    print_message("variant %s\n", variant->name);
    return cmocka_run_group_tests_name(variant->name, tests, NULL, NULL);
}
