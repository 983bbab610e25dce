/* SHA-256's rounds and message schedule (FIPS 180-4, 6.2.2), computed as a variant says. */
#pragma once

#include "common/pow/sha256.h"
#include "cuda/kernel/kernel.h"
#include "cuda/kernel/sigma.h"
#include "cuda/kernel/variants.h"
#include "cuda/kernel/word.h"

KERNEL_TABLE uint32_t round_constants[64] = SHA256_ROUND_CONSTANTS;
KERNEL_TABLE uint32_t initial_state[8] = SHA256_INITIAL_STATE;

struct state {
    word a, b, c, d, e, f, g, h;
};

KERNEL_INLINE state load_state(const uint32_t words[8], scope kind)
{
    return {{words[0], kind}, {words[1], kind}, {words[2], kind}, {words[3], kind},
            {words[4], kind}, {words[5], kind}, {words[6], kind}, {words[7], kind}};
}

enum which_hash {
    FIRST_HASH,
    SECOND_HASH,
};

template <class variant> struct rounds {
    /* The schedule runs this many rounds ahead, so that a round seldom waits for its word. */
    static constexpr int lead = 2;

    /* W[i - 2] enters W[i] through σ1, and the word this much later through σ0. */
    static constexpr int sigma_gap = 13;

    /* Both are 1. For all that the compiler knows, the second differs from thread to thread. */
    uint32_t one, thread_one;
    const uint32_t *powers;

    KERNEL_INLINE rounds(const kernel_arguments &arguments, uint32_t thread)
        : one(arguments.one), thread_one(machine::multiply_add(thread, one - 1, one)),
          powers(arguments.powers)
    {
    }

    /* Returns x + k, where k is not VARYING. */
    KERNEL_INLINE word add_fixed(word x, word k) const
    {
        if constexpr (variant::additions == on_multiplier::ALL)
            return add_fixed_on_multiplier(x, k, thread_one);
        return x + k;
    }

    KERNEL_INLINE word add(word x, word y) const
    {
        if constexpr (variant::additions == on_multiplier::NONE)
            return x + y;
        word sum = add_on_multiplier(x, y, one);
        if constexpr (variant::additions == on_multiplier::VARYING_TERMS)
            return sum;
        return pick(y.kind != VARYING, add_fixed(x, y),
                    pick(x.kind != VARYING, add_fixed(y, x), sum));
    }

    /* Returns x + y + z + k, where k is not VARYING. */
    KERNEL_INLINE word sum_of(word x, word y, word z, word k) const
    {
        k = k + fixed_part(x) + fixed_part(y) + fixed_part(z);
        return add(add(add_fixed(varying_part(x), k), varying_part(y)), varying_part(z));
    }

    /* Returns the sigma of a word of round `i`. Even and odd registers are two banks, each of which
     * gives one register a clock. Where most sigmas are carry-less, the words therefore take turns
     * in the two banks; else they would all be in the even one. */
    template <sigma_kind kind> static KERNEL_INLINE word carryless_sigma(word x, int i)
    {
        bool is_odd = (2 * variant::carryless_sigmas > EVERY_SIGMA) & (i % 2 == 0);
        return {machine::carryless_multiply<sigma<kind>::polynomial>(x.value, is_odd), VARYING};
    }

    /* Returns σ0 or σ1 of w[i]. With `on_fp32`, the rotations that can go to that pipe do. */
    template <sigma_kind kind>
    KERNEL_INLINE word small_sigma(const word *w, int i, bool on_fp32) const
    {
        using bits = sigma<kind>;
        word x = w[i], near = rotate(x, bits::first), far = rotate(x, bits::second);
        if (on_fp32 && kind == SMALL_SIGMA1)
            near = rotate_on_fp32(x, shift(x, 10), bits::first, powers);
        if (on_fp32)
            far = rotate_on_fp32(x, shift(x, 10), bits::second, powers);
        bool is_carryless = (variant::carryless_sigmas == EVERY_SIGMA) & (x.kind == VARYING);
        return pick(is_carryless, carryless_sigma<kind>(x, i),
                    logic<machine::XOR>(near, far, shift(x, bits::third)));
    }

    /* Numbers the big sigmas of both hashes in their order, and picks evenly among them. The last
     * four rounds need no Σ0. */
    static KERNEL_INLINE bool is_carryless(sigma_kind kind, which_hash hash, int i)
    {
        int round = hash == FIRST_HASH ? i - 4 : i + 59;
        int number = round < 116 ? 2 * round + (kind == BIG_SIGMA0) : round + 116;
        return number * variant::carryless_sigmas % EVERY_SIGMA < variant::carryless_sigmas;
    }

    /* Returns sum + Σ(x) for round `i`. Where Σ is made of rotations, the last is taken out of the
     * XOR, since it and the addition are then one instruction. */
    template <sigma_kind kind>
    KERNEL_INLINE word add_big_sigma(word sum, word x, which_hash hash, int i) const
    {
        using bits = sigma<kind>;
        word near = rotate(x, 32 + bits::first - bits::third);
        word far = rotate(x, 32 + bits::second - bits::third);
        word rotated = sum + rotate(logic<machine::XOR>(near, x, far), bits::third);
        return pick(is_carryless(kind, hash, i) & (x.kind == VARYING),
                    add(sum, carryless_sigma<kind>(x, i)), rotated);
    }

    /* Computes w[i]. On the FP32 pipe, both sigmas of w[i - 2] are taken while its shift by 10 is
     * in a register. Its σ0 then waits, with the term before it added, in the place of the word
     * that it belongs to. */
    KERNEL_INLINE void expand(word *w, int i) const
    {
        constexpr bool on_fp32 = variant::rotates_on_fp32;
        word newest = small_sigma<SMALL_SIGMA1>(w, i - 2, on_fp32);
        if (on_fp32 && i + sigma_gap < 64)
            w[i + sigma_gap] = add(w[i - 3], small_sigma<SMALL_SIGMA0>(w, i - 2, true));
        word oldest = on_fp32 && i - sigma_gap >= 16
                          ? w[i]
                          : add(w[i - 16], small_sigma<SMALL_SIGMA0>(w, i - 15, false));
        w[i] = pick(variant::has_three_way_sums & (i % 4 == 0), oldest + w[i - 7] + newest,
                    sum_of(oldest, w[i - 7], newest, {0, CONSTANT}));
    }

    /* Does round `i`. Where `w` includes K, `k` is 0. */
    KERNEL_INLINE state round(const state &s, word w, word k, which_hash hash, int i) const
    {
        /* e and a are the middle operand here as in Σ, so the reuse cache can spare a read. */
        word choice = logic<machine::CHOICE>(s.f, s.e, s.g);
        word sum = variant::rotates_on_fp32 ? sum_of(w, s.h, choice, k) : sum_of(s.h, w, choice, k);
        word majority = logic<machine::MAJORITY>(s.b, s.a, s.c);
        word t = add_big_sigma<BIG_SIGMA1>(sum, s.e, hash, i);
        word a = add(t, add_big_sigma<BIG_SIGMA0>(majority, s.a, hash, i));
        return {a, s.a, s.b, s.c, add(s.d, t), s.e, s.f, s.g};
    }

    /* Does round `i`, with a step of the schedule. The second hash ends after round 60. */
    KERNEL_INLINE state whole_round(const state &s, word *w, which_hash hash, int i) const
    {
        if (i + lead >= 16 && i + lead < (hash == FIRST_HASH ? 64 : 61))
            expand(w, i + lead);
        return round(s, w[i], {round_constants[i], CONSTANT}, hash, i);
    }
};
