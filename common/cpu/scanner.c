#include "common/cpu/scanner.h"

#include "common/clock.h"
#include "common/memory.h"

static const struct scanner *const scanners[] = {
#ifdef __x86_64__
    &scanner_avx512,
    &scanner_avx2,
    &scanner_sha_ni,
#elif defined(__aarch64__)
    &scanner_armv8,
#endif
    &scanner_portable,
};

const struct scanner *scanner_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(scanners); i++)
        if ((!scanners[i]->is_supported || scanners[i]->is_supported()) && index-- == 0)
            return scanners[i];
    return NULL;
}

struct found_hits {
    unsigned count;
    struct hit last;
};

static void count_hit(void *context, struct hit hit)
{
    struct found_hits *found = context;
    found->count++;
    found->last = hit;
}

bool scanner_test(const struct scanner *scanner, struct error *error)
{
    struct hit answer;
    struct work work = work_known_answer(&answer);
    struct scan_plan plan;
    scan_prepare(&plan, &work);
    struct found_hits found = {0};
    scanner->run(
        &(struct scan){&plan, work.nonce_first, (uint32_t)work.nonce_count, count_hit, &found});
    if (found.count == 1 && found.last.version == answer.version &&
        found.last.nonce == answer.nonce)
        return true;
    return error_set(error,
                     "the %s scanner failed its self-test on a known block; undo any overclocking, "
                     "or else report it with the CPU's model and the compiler's version",
                     scanner->name);
}

double scanner_measure(const struct scanner *scanner, uint32_t versions, double seconds)
{
    struct scan_plan plan;
    scan_prepare(&plan,
                 &(struct work){.version_mask = HEADER_ROLLING_MASK, .version_count = versions});
    struct found_hits found = {0};
    /* The clock is read once in 8,192 hashes or more, so that reading it costs nothing. */
    struct scan scan = {&plan, 0, SCAN_STRIDE * ((127 + versions) / versions), count_hit, &found};
    double start = clock_thread(), elapsed, hashes = 0;
    do {
        scanner->run(&scan);
        scan.nonce_first += scan.nonce_count;
        hashes += (double)scan.nonce_count * versions;
        elapsed = clock_thread() - start;
    } while (elapsed <= seconds);
    return hashes / elapsed;
}
