/* The scanner for ARMv8's SHA-2 instructions. A pair of them does four rounds of one hash. */
#include "common/cpu/scanner.h"

#ifdef __aarch64__

#include "common/cpu/unroll.h"
#include "common/pow/sha256.h"

#include <arm_neon.h>
#include <sys/auxv.h>

#define TARGET __attribute__((target("+crypto")))

/* Nonces in flight. Each round needs the one before it, so one hash leaves the unit waiting. */
#define STREAMS 2

/* The working variables as the instructions hold them, with a and e in the lowest lanes. */
struct variables {
    uint32x4_t abcd, efgh;
};

/* A schedule, or its words plus their round constants, in sixteen groups of four. */
struct groups {
    uint32x4_t at[16];
};

static const uint32_t round_constants[64] = SHA256_ROUND_CONSTANTS;
static const uint32_t initial_state[8] = SHA256_INITIAL_STATE;

INLINE struct variables load(const uint32_t state[8])
{
    return (struct variables){vld1q_u32(state), vld1q_u32(state + 4)};
}

/* Returns group `i` plus its round constants. A group past the message is computed first. */
INLINE uint32x4_t next_terms(struct groups *w, size_t i)
{
    if (i >= 4)
        w->at[i] = vsha256su1q_u32(vsha256su0q_u32(w->at[i - 4], w->at[i - 3]), w->at[i - 2],
                                   w->at[i - 1]);
    return w->at[i] + vld1q_u32(round_constants + 4 * i);
}

INLINE struct variables four_rounds(struct variables v, uint32x4_t terms)
{
    return (struct variables){vsha256hq_u32(v.abcd, v.efgh, terms),
                              vsha256h2q_u32(v.efgh, v.abcd, terms)};
}

/* The terms of the header's second block. That block holds no version, so all versions share them.
 * The head start has done the first group, whose place holds the nonce in the lane of a and e. */
INLINE void make_terms(struct groups *out, const struct scan_plan *plan, uint32_t nonce)
{
    uint32_t word = __builtin_bswap32(nonce);
    struct groups w = {{{plan->words[0], plan->words[1], plan->words[2], word},
                        {SCAN_END_MARK, 0, 0, 0},
                        {0, 0, 0, 0},
                        {0, 0, 0, 8 * HEADER_SIZE}}};
    out->at[0] = (uint32x4_t){word, 0, 0, 0};
    UNROLLED_FOR (i, 1, 16)
        out->at[i] = next_terms(&w, i);
}

/* Leaves the digests, padded, as the second hashes' messages. */
INLINE void first_hash(struct groups out[STREAMS], const struct groups terms[STREAMS],
                       const struct scan_version *version)
{
    struct variables head_start = load(version->head_start), midstate = load(version->midstate);
    struct variables v[STREAMS];
    UNROLLED_FOR (s, 0, STREAMS)
        v[s] =
            (struct variables){head_start.abcd + terms[s].at[0], head_start.efgh + terms[s].at[0]};
    UNROLLED_FOR (i, 1, 16)
        UNROLLED_FOR (s, 0, STREAMS)
            v[s] = four_rounds(v[s], terms[s].at[i]);
    UNROLLED_FOR (s, 0, STREAMS) {
        out[s].at[0] = v[s].abcd + midstate.abcd;
        out[s].at[1] = v[s].efgh + midstate.efgh;
        out[s].at[2] = (uint32x4_t){SCAN_END_MARK, 0, 0, 0};
        out[s].at[3] = (uint32x4_t){0, 0, 0, 8 * HASH_SIZE};
    }
}

INLINE void second_hash(uint32_t last_words[STREAMS], struct groups w[STREAMS])
{
    struct variables v[STREAMS];
    UNROLLED_FOR (s, 0, STREAMS)
        v[s] = load(initial_state);
    UNROLLED_FOR (i, 0, 16)
        UNROLLED_FOR (s, 0, STREAMS)
            v[s] = four_rounds(v[s], next_terms(&w[s], i));
    UNROLLED_FOR (s, 0, STREAMS)
        last_words[s] = v[s].efgh[3] + initial_state[7];
}

static TARGET void run(const struct scan *scan)
{
    const struct scan_plan *plan = scan->plan;
    for (uint64_t offset = 0; offset < scan->nonce_count; offset += STREAMS) {
        struct groups terms[STREAMS];
        UNROLLED_FOR (s, 0, STREAMS)
            make_terms(&terms[s], plan, scan->nonce_first + (uint32_t)offset + s);
        for (uint32_t i = 0; i < plan->version_count; i++) {
            struct groups messages[STREAMS];
            uint32_t last_words[STREAMS];
            first_hash(messages, terms, &plan->versions[i]);
            second_hash(last_words, messages);
            bool may_hold_a_hit = false;
            UNROLLED_FOR (s, 0, STREAMS)
                may_hold_a_hit |= !(last_words[s] & plan->zero_bits);
            if (may_hold_a_hit)
                scan_collect(scan, &plan->versions[i], (uint32_t)offset, last_words, STREAMS);
        }
    }
}

static bool is_supported(void)
{
    return getauxval(AT_HWCAP) & HWCAP_SHA2;
}

const struct scanner scanner_armv8 = {"armv8-sha2", is_supported, run};

#endif
