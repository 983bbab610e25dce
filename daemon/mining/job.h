/* What every source gives, and takes back. */
#pragma once

#include "common/pow/header.h"
#include "common/pow/target.h"
#include "common/reader.h"

#include <stddef.h>

enum {
    /* Stratum V2 allows no more. */
    JOB_MAX_EXTRANONCE = 32,
    /* This serves a block of four billion transactions. */
    JOB_MAX_BRANCHES = 32,
    DEVICE_ID_SIZE = 16,
};

/* What it takes to make a whole block of a job's share. It begins an allocation of its source's,
 * which is freed with the last reference. So a block can be made after its source has gone. */
struct job_context {
    unsigned references;
};

/* A family of headers. Hashes are in header byte order. */
struct job {
    uint64_t token; /* the source's own name for it, which its shares carry back */
    /* It is NULL unless the job is a node's. A job does not hold a reference to it. */
    struct job_context *context;

    uint32_t version;
    uint32_t version_mask; /* the bits that may be rolled; those set in `version` never are */
    uint8_t previous_hash[HASH_SIZE];
    uint32_t bits;
    struct target target; /* of a share */

    /* The time is rolled only when all else is used up, by `time_span` seconds at most, and, if
     * `time_is_paced`, by no more than the seconds that have passed since `time_origin`. */
    uint32_t time, time_span;
    bool time_is_paced;
    double time_origin;

    /* A whole coinbase without witness, whose `extranonce_size` bytes at `extranonce_offset` are
     * ours to fill; or, when `coinbase_size` is 0, a fixed merkle root. */
    const uint8_t *coinbase;
    size_t coinbase_size, extranonce_offset, extranonce_size;
    size_t branch_count;
    uint8_t branches[JOB_MAX_BRANCHES][HASH_SIZE];
    uint8_t merkle_root[HASH_SIZE];
};

/* A header that meets its job's target or the network's, checked on the CPU. It is plain data. */
struct share {
    uint64_t token; /* the job's */
    uint8_t header[HEADER_SIZE];
    uint8_t hash[HASH_SIZE];
    uint8_t extranonce[JOB_MAX_EXTRANONCE];
    size_t extranonce_size;
    double difficulty;  /* of the job's target, or the network's if it meets only that */
    bool is_block;      /* it meets the header's own nbits */
    bool is_block_only; /* it is sent only for that: it misses the pool's rules for a share */
    char device[DEVICE_ID_SIZE]; /* that found it: "gpu0" or "cpu" */

    /* Its pool sets these as it sends the share. Serial numbers count up from 1. */
    uint64_t serial;
    double sent;
    bool is_answered; /* its verdict is the peer's, and not our own */
};

/* Gives up one reference. `context` may be NULL. */
void job_context_release(struct job_context *context);

/* Returns a copy with a coinbase of its own, in one allocation that the caller frees. */
struct job *job_copy(const struct job *job);

/* Does the same with a coinbase of `head`, `prefix`, room for the extranonce, and `tail`. */
struct job *job_with_coinbase(const struct job *job, struct span head, struct span prefix,
                              size_t extranonce_size, struct span tail);

/* Returns the version bits that really are rolled. */
static inline uint32_t job_rolling_mask(const struct job *job)
{
    return job->version_mask & ~job->version;
}

/* Builds the header for `extranonce`, with the job's version and time and a nonce of 0. */
void job_header(uint8_t out[HEADER_SIZE], const struct job *job, const uint8_t *extranonce);

/* Returns a job of this one header, with a fixed merkle root, nothing to roll and a target of
 * zero. */
struct job job_from_header(const uint8_t header[HEADER_SIZE]);
