/* Every scanner that this CPU supports, against libsodium. The worker runs only the fastest. */
#include "test/harness/unit.h"

#include "common/cpu/scanner.h"

enum {
    WORKS = 40,
    MAX_VERSIONS = 9,
    MAX_NONCES = 3 * SCAN_STRIDE,
};

struct tally {
    const struct work *work;
    uint8_t hits[MAX_VERSIONS][MAX_NONCES];
};

static void count_hit(void *context, struct hit hit)
{
    struct tally *tally = context;
    const struct work *work = tally->work;
    uint32_t index = 0;
    while (index < work->version_count && work_version(work, index) != hit.version)
        index++;
    assert_true(index < work->version_count);
    assert_true(hit.nonce - work->nonce_first < work->nonce_count);
    tally->hits[index][hit.nonce - work->nonce_first]++;
}

/* Some works end at the last nonce, and few fill a scanner's lanes. */
static struct work random_work(uint64_t *seed)
{
    struct work work = {.version_mask = HEADER_ROLLING_MASK};
    unit_random_bytes(seed, work.header + HEADER_PREVIOUS_HASH, HEADER_SIZE - HEADER_PREVIOUS_HASH);
    work.version_count = 1 + (uint32_t)(unit_random(seed) % MAX_VERSIONS);
    work.nonce_count = 1 + unit_random(seed) % MAX_NONCES;
    uint64_t room = WORK_NONCES - work.nonce_count;
    work.nonce_first = (uint32_t)(unit_random(seed) % 4 ? unit_random(seed) % room : room);
    work.threshold = (uint32_t)unit_random(seed);
    work.threshold >>= unit_random(seed) % 8;
    return work;
}

static void test_each_scanner_finds_every_hit_once_and_nothing_else(void **state)
{
    (void)state;
    const struct scanner *scanner;
    for (size_t i = 0; (scanner = scanner_at(i)); i++) {
        print_message("scanner %s\n", scanner->name);
        struct error error;
        assert_true(scanner_test(scanner, &error));
        uint64_t seed = 1;
        for (unsigned round = 0; round < WORKS; round++) {
            struct work work = random_work(&seed);
            struct scan_plan plan;
            scan_prepare(&plan, &work);
            struct tally tally = {.work = &work};
            scanner->run(&(struct scan){&plan, work.nonce_first, (uint32_t)work.nonce_count,
                                        count_hit, &tally});
            uint8_t header[HEADER_SIZE], hash[HASH_SIZE];
            for (uint32_t index = 0; index < work.version_count; index++)
                for (uint32_t offset = 0; offset < work.nonce_count; offset++) {
                    struct hit hit = {work_version(&work, index), work.nonce_first + offset};
                    assert_int_equal(tally.hits[index][offset],
                                     work_verify(&work, hit, header, hash));
                }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_scanner_finds_every_hit_once_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
