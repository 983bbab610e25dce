/* What a device is asked to search, and what it finds. */
#pragma once

#include "common/pow/hash.h"
#include "common/pow/header.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    /* A work's versions share what a device does once for each nonce. With so many, that is under
     * 0.3% of the time on any device. */
    WORK_MAX_VERSIONS = 1024
};

#define WORK_NONCES (UINT64_C(1) << 32)

/* Every pair of a version and a nonce in these ranges. */
struct work {
    uint64_t id;
    uint8_t header[HEADER_SIZE]; /* its nonce is ignored; its version has no bit of the mask */
    uint32_t version_mask;       /* any bits, or none */
    uint32_t version_first;      /* see work_version */
    uint32_t version_count;      /* 1 to WORK_MAX_VERSIONS */
    uint32_t nonce_first;        /* the header's little-endian number */
    uint64_t nonce_count;        /* from 1; the range ends at WORK_NONCES at the latest */
    uint32_t threshold;          /* a hit is a hash whose top word is at most this */
};

struct hit {
    uint32_t version; /* the header's whole version */
    uint32_t nonce;
};

/* Returns whether the ranges keep the rules above. */
bool work_is_valid(const struct work *work);

/* Returns the header's version, with the bits of `version_first + index` spread over the mask. */
uint32_t work_version(const struct work *work, uint32_t index);

/* Returns how many headers the work holds. */
uint64_t work_hashes(const struct work *work);

/* Builds and hashes the header that `hit` names. It returns false, which means that the device
 * computed wrongly, unless the header lies in the work's ranges and meets its threshold. */
bool work_verify(const struct work *work, struct hit hit, uint8_t header[HEADER_SIZE],
                 uint8_t hash[HASH_SIZE]);

/* Returns a small search around a real block. A sound device finds `*answer` in it, and nothing
 * else. */
struct work work_known_answer(struct hit *answer);
