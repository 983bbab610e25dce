/* The lifetime totals, and their stored form (docs/state.md). */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

#define LIFETIME_FILE "lifetime.json"

enum {
    LIFETIME_MAX_SIZE = 1024 * 1024 /* bytes: thousands of times what it holds */
};

/* These are summed over every run that used one state folder. */
struct lifetime {
    double seconds, hashes;
    uint64_t accepted, rejected, stale;
    uint64_t blocks; /* accepted or confirmed: a copy of the count of the blocks' own records */
    double best_share;
};

/* Adds `more` to `total`. It saturates at what can be stored, and ignores amounts that are negative
 * or not numbers. */
void lifetime_add(struct lifetime *total, const struct lifetime *more);

/* Returns the totals as a line of JSON, which the caller frees. */
char *lifetime_encode(const struct lifetime *lifetime);

enum lifetime_result {
    LIFETIME_DECODED,
    LIFETIME_CORRUPT,
    LIFETIME_TOO_NEW, /* a later release wrote it */
};

/* Reads the totals from `size` bytes of text. It leaves `out` alone unless it succeeds. */
enum lifetime_result lifetime_decode(struct lifetime *out, const char *text, size_t size,
                                     struct error *error);
