/* The search kernel as the host sees it: its arguments, its variants and the shape of a launch.
 *
 * A launch hashes every nonce of a range with every version of a table. It shares nothing with
 * other launches but what its arguments point to, so launches may be queued or may overlap.
 * Before it starts, the table must be in device memory and the counters must be zero.
 *
 * A thread that finds a hit takes the next slot of the buffer, by adding to the count of hits, and
 * fills it with one aligned 64-bit store at system scope. So a host that has marked every slot as
 * empty can read them while the launch runs: a slot is either empty or whole. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* Machine code spends the time of two or three hashes on each nonce before its first hash is
     * done. Among so many versions, that is under 0.3%. */
    KERNEL_MAX_VERSIONS = 1024,
    KERNEL_MAX_VARIANTS = 32, /* a set of variants is the bits of one word */
};

/* The part of the first hash that depends on the version and not on the nonce. */
struct kernel_row {
    uint32_t midstate[8]; /* after the header's first 64 bytes */
    uint32_t state[8];    /* a to h after round 3 of the second block, for a nonce of 0 */
};

/* Only the first `version_count` rows count, but any may be read. Aligned to 16 bytes in device
 * memory. */
struct kernel_table {
    struct kernel_row rows[KERNEL_MAX_VERSIONS];
};

struct __attribute__((aligned(8))) kernel_hit {
    uint32_t nonce;         /* the little-endian number at offset 76 of the header */
    uint32_t version_index; /* into the list given to kernel_prepare */
};

/* A launch adds to these. */
struct kernel_counters {
    uint64_t hashes; /* exactly those done, also when the launch was stopped */
    uint64_t hits;   /* found, in no order; those beyond `hit_capacity` were not stored */
};

/* The kernel's only parameter, passed by value. */
struct kernel_arguments {
    /* Device addresses, set by the caller. */
    uint64_t table;    /* struct kernel_table */
    uint64_t counters; /* struct kernel_counters, in device memory */
    uint64_t hits;     /* struct kernel_hit[hit_capacity], which may be mapped host memory */
    uint64_t stop;     /* uint32_t in device memory, which launches may share; see `generation` */

    /* Set by the caller. */
    uint64_t nonce_count; /* 1 to 2^32 - nonce_first */
    uint32_t nonce_first;
    uint32_t threshold; /* a hit's top 32 bits, as a block hash is compared, are at most this */
    uint32_t hit_capacity;
    /* No further block starts hashing once (int32_t)(*stop - generation) > 0. So raising the stop
     * word to a new job's generation ends the older launches, and it never needs clearing. */
    uint32_t generation;

    /* Set by kernel_prepare. */
    uint32_t version_count;
    uint32_t one;                /* 1, which the compiler must not know */
    uint32_t tail[3];            /* the header's bytes 64 to 75, as message words */
    struct kernel_row first_row; /* constant memory serves a single version faster */
    uint32_t powers[32];         /* of 2, which the compiler must not know either */
};

enum kernel_kind {
    KERNEL_PORTABLE,     /* PTX for every card and driver */
    KERNEL_CARRYLESS,    /* PTX with carry-less multiplication, for Ampere and later */
    KERNEL_MACHINE_CODE, /* written by cuda/native */
};

struct kernel_variant {
    const char *name;
    const char *entry;
    enum kernel_kind kind;
    uint32_t threads; /* a block */
    uint32_t nonces_per_thread;
    /* With fewer versions than this, it is quicker to run a variant for one version on each. */
    uint32_t min_versions;
    uint32_t max_versions; /* the largest `version_count` that it accepts */
};

/* The variants come in pairs: one for many versions, and then its like for one version. The first
 * pair is a safe choice on any card. The carry-less pairs are in the order of their number of
 * carry-less multiplications, and machine code comes last. */
extern const struct kernel_variant kernel_variants[];
extern const size_t kernel_variant_count;

/* A module that the driver can load: PTX or a cubin, with one variant in it. A NUL follows it. */
struct kernel_image {
    const char *variant;
    const unsigned char *start, *end;
    uint32_t oldest_card, newest_card; /* compute capabilities: 86 for 8.6 */
    uint32_t oldest_driver;            /* its CUDA version: 13030 for 13.3 */
};

extern const struct kernel_image kernel_images[];
extern const size_t kernel_image_count;

/* Returns the best image of a variant for a card and a driver, or NULL if they can run none. */
const struct kernel_image *kernel_find_image(const struct kernel_variant *variant, uint32_t major,
                                             uint32_t minor, uint32_t cuda_version);

/* Fills the table and the last group of arguments, and leaves the other arguments alone.
 * `version_count` is 1 to KERNEL_MAX_VERSIONS. The header's own version and nonce are ignored. */
void kernel_prepare(struct kernel_arguments *arguments, struct kernel_table *table,
                    const uint8_t header[80], const uint32_t *versions, size_t version_count);

/* Returns the grid's x dimension for a range, at most 2^26. Grid and block have no other dimension,
 * and there is no dynamic shared memory. */
uint32_t kernel_grid(const struct kernel_variant *variant, uint64_t nonce_count);

#ifdef __cplusplus
}
#endif
