/* SHA-256d with a nonce in each lane of a vector, written once for every width. A scanner defines
 *
 *   LANES     32-bit lanes in a vector
 *   STREAMS   independent vectors in flight: one alone leaves the CPU waiting on each round
 *   TARGET    the attribute that enables its instructions
 *
 * and it may define
 *
 *   MAJORITY  its own instruction for SHA-256's Maj
 *   PIN       a statement that makes the compiler finish a sum before it adds further terms
 *
 * It then includes this file, which gives it `lanes_scan`. */
#pragma once

#include "common/cpu/scan.h"
#include "common/cpu/unroll.h"
#include "common/pow/sha256.h"

#include <string.h>

/* The second hash's rounds in this range, like most of the first's, run as a loop of eight, so that
 * the code fits the CPU's cache of decoded instructions. Those before it fold their padding away,
 * and those after it drop what the last word does not need. */
enum {
    FIRST_ROLLED = 32,
    END_ROLLED = 56,
};

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

/* This round's a ^ b is the next round's b ^ c, so this takes three instructions. */
#ifndef MAJORITY
#define MAJORITY(a, b, c) ((b) ^ (((a) ^ (b)) & ((b) ^ (c))))
#endif

#ifndef PIN
#define PIN(sum) (void)(sum)
#endif

struct variables {
    lanes a, b, c, d, e, f, g, h;
};

static const uint32_t round_constants[64] = SHA256_ROUND_CONSTANTS;
static const uint32_t initial_state[8] = SHA256_INITIAL_STATE;
static const uint32_t header_padding[16] = {[4] = SCAN_END_MARK, [15] = 8 * HEADER_SIZE};
static const uint32_t digest_padding[16] = {[8] = SCAN_END_MARK, [15] = 8 * HASH_SIZE};

INLINE lanes all(uint32_t value)
{
    return (lanes){0} + value;
}

/* Returns a round's constant, from memory. GCC would build a number that it knows in a scalar
 * register, and broadcasting it from there takes a port that the hash needs. */
INLINE lanes load_constant(size_t round)
{
    const uint32_t *unknown = round_constants;
    __asm__("" : "+r"(unknown));
    return all(unknown[round]);
}

INLINE lanes rotate(lanes x, unsigned bits)
{
    return x >> bits | x << (32 - bits);
}

INLINE struct variables load(const uint32_t state[8])
{
    return (struct variables){all(state[0]), all(state[1]), all(state[2]), all(state[3]),
                              all(state[4]), all(state[5]), all(state[6]), all(state[7])};
}

/* Word `i` of a schedule, from those before it. */
INLINE lanes expand(const lanes *w, size_t i)
{
    lanes x = w[i - 15], y = w[i - 2];
    return w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] +
           (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
}

/* Adds in the order that is written, if the scanner defines PIN. */
INLINE lanes add(lanes x, lanes y)
{
    lanes sum = x + y;
    PIN(sum);
    return sum;
}

/* One round. `term` is its constant plus its word. The sigmas are ready last, so they are added
 * last, and the next round waits less. */
INLINE struct variables step(struct variables v, lanes term)
{
    lanes choice = v.g ^ (v.e & (v.f ^ v.g));
    lanes majority = MAJORITY(v.a, v.b, v.c);
    lanes t1 = add(add(add(v.h, term), choice), rotate(v.e, 6) ^ rotate(v.e, 11) ^ rotate(v.e, 25));
    lanes t2 = add(majority, rotate(v.a, 2) ^ rotate(v.a, 13) ^ rotate(v.a, 22));
    return (struct variables){t1 + t2, v.a, v.b, v.c, v.d + t1, v.e, v.f, v.g};
}

/* The schedule of the header's second block. It holds no version, so all versions share it. */
struct schedule {
    lanes nonce_word;
    lanes terms[64]; /* from 8 on; the earlier ones are constants */
};

INLINE void make_schedule(struct schedule *out, const struct scan_plan *plan, uint32_t first_nonce)
{
    lanes nonces = all(0), w[64];
    UNROLLED_FOR (lane, 0, LANES)
        nonces[lane] = lane;
    nonces += first_nonce;
    UNROLLED_FOR (i, 0, 16)
        w[i] = all(i < SCAN_NONCE_WORD ? plan->words[i] : header_padding[i]);
    out->nonce_word = (rotate(nonces, 8) & 0xff00ff00) | (rotate(nonces, 24) & 0x00ff00ff);
    w[SCAN_NONCE_WORD] = out->nonce_word;
    UNROLLED_FOR (i, 8, 64) {
        if (i >= 16)
            w[i] = expand(w, i);
        out->terms[i] = w[i] + load_constant(i);
    }
}

/* Leaves the digests, padded, as the second hashes' messages. */
INLINE void first_hash(lanes out[STREAMS][64], const struct schedule schedules[STREAMS],
                       const struct scan_version *version)
{
    struct variables v[STREAMS];
    UNROLLED_FOR (s, 0, STREAMS) {
        v[s] = load(version->head_start);
        v[s].a += schedules[s].nonce_word;
        v[s].e += schedules[s].nonce_word;
    }
    UNROLLED_FOR (i, SCAN_NONCE_WORD + 1, 8)
        UNROLLED_FOR (s, 0, STREAMS)
            v[s] = step(v[s], all(round_constants[i] + header_padding[i]));
    ROLLED_FOR (turn, 8, 64, 8)
        UNROLLED_FOR (i, 0, 8)
            UNROLLED_FOR (s, 0, STREAMS)
                v[s] = step(v[s], schedules[s].terms[turn + i]);
    UNROLLED_FOR (s, 0, STREAMS) {
        const lanes sums[8] = {v[s].a, v[s].b, v[s].c, v[s].d, v[s].e, v[s].f, v[s].g, v[s].h};
        UNROLLED_FOR (i, 0, 16)
            out[s][i] = i < 8 ? sums[i] + version->midstate[i] : all(digest_padding[i]);
    }
}

INLINE void second_round(struct variables v[STREAMS], lanes w[STREAMS][64], size_t i, bool expands)
{
    bool is_padding = !expands && i >= 8; /* the compiler adds its constant to it */
    UNROLLED_FOR (s, 0, STREAMS) {
        if (expands)
            w[s][i] = expand(w[s], i);
        v[s] = step(v[s], w[s][i] + (is_padding ? all(round_constants[i]) : load_constant(i)));
    }
}

/* Stops three rounds early, when what will be h is e. */
INLINE void second_hash(lanes last_words[STREAMS], lanes w[STREAMS][64])
{
    struct variables v[STREAMS];
    UNROLLED_FOR (s, 0, STREAMS)
        v[s] = load(initial_state);
    UNROLLED_FOR (i, 0, FIRST_ROLLED)
        second_round(v, w, i, i >= 16);
    ROLLED_FOR (turn, FIRST_ROLLED, END_ROLLED, 8)
        UNROLLED_FOR (i, 0, 8)
            second_round(v, w, turn + i, true);
    UNROLLED_FOR (i, END_ROLLED, 61)
        second_round(v, w, i, true);
    UNROLLED_FOR (s, 0, STREAMS)
        last_words[s] = v[s].e + initial_state[7];
}

INLINE bool may_hold_a_hit(const lanes last_words[STREAMS], uint32_t zero_bits)
{
    lanes passes = all(0);
    UNROLLED_FOR (s, 0, STREAMS)
        passes |= (lanes)((last_words[s] & zero_bits) == 0);
    uint64_t pairs[LANES / 2], any = 0;
    memcpy(pairs, &passes, sizeof pairs);
    UNROLLED_FOR (i, 0, LANES / 2)
        any |= pairs[i];
    return any;
}

static TARGET void lanes_scan(const struct scan *scan)
{
    const struct scan_plan *plan = scan->plan;
    for (uint64_t offset = 0; offset < scan->nonce_count; offset += LANES * STREAMS) {
        struct schedule schedules[STREAMS];
        for (unsigned s = 0; s < STREAMS; s++)
            make_schedule(&schedules[s], plan, scan->nonce_first + (uint32_t)offset + s * LANES);
        for (uint32_t i = 0; i < plan->version_count; i++) {
            lanes messages[STREAMS][64], last_words[STREAMS];
            first_hash(messages, schedules, &plan->versions[i]);
            second_hash(last_words, messages);
            if (may_hold_a_hit(last_words, plan->zero_bits)) {
                uint32_t words[LANES * STREAMS];
                memcpy(words, last_words, sizeof words);
                scan_collect(scan, &plan->versions[i], (uint32_t)offset, words, LANES * STREAMS);
            }
        }
    }
}
