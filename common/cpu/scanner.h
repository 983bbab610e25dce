/* The CPU's scanners, one an instruction set, and the choice among them. */
#pragma once

#include "common/cpu/scan.h"
#include "common/error.h"

#include <stddef.h>

struct scanner {
    const char *name;
    bool (*is_supported)(void); /* by this CPU; NULL where every CPU will do */
    void (*run)(const struct scan *scan);
};

extern const struct scanner scanner_portable;
#ifdef __x86_64__
extern const struct scanner scanner_avx512, scanner_avx2, scanner_sha_ni;
#elif defined(__aarch64__)
extern const struct scanner scanner_armv8;
#endif

/* Returns one of the scanners that this CPU supports, or NULL after the last. */
const struct scanner *scanner_at(size_t index);

/* Fails unless the scanner finds a known block, and nothing else. */
bool scanner_test(const struct scanner *scanner, struct error *error);

/* Returns the hashes a second of the calling thread's processor time, over about `seconds` of
 * it. */
double scanner_measure(const struct scanner *scanner, uint32_t versions, double seconds);
