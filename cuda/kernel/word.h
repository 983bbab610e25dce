/* Arithmetic on 32-bit words, with each operation sent to a chosen pipe.
 *
 * A multiprocessor has an integer pipe (rotations, logic), a multiply pipe, an FP32 pipe and an
 * FP64 pipe (carry-less multiplication), which run side by side. Left to the compiler, SHA-256
 * fills the first and leaves the others idle. */
#pragma once

#include "cuda/kernel/machine.h"

/* Once the loops are unrolled this is itself a constant, and every test of it folds away. It keeps
 * padding and other fixed values out of the instructions that the compiler cannot fold.
 * Below, both ways are computed and one is picked: nvcc would leave a chain of branches unfolded,
 * for the driver to spend seconds on. */
enum scope {
    CONSTANT,    /* known at compile time */
    UNIFORM = 1, /* the same for every thread of a launch */
    VARYING,
};

struct word {
    uint32_t value;
    scope kind;
};

KERNEL_INLINE scope wider(scope x, scope y)
{
    return x > y ? x : y;
}

/* Returns `x` if the condition holds, and else `y`. */
KERNEL_INLINE word pick(bool condition, word x, word y)
{
    return {condition ? x.value : y.value, condition ? x.kind : y.kind};
}

/* One of these two is `x`, and the other 0. A sum's fixed parts add up at no cost. */
KERNEL_INLINE word fixed_part(word x)
{
    return pick(x.kind == VARYING, {0, CONSTANT}, x);
}

KERNEL_INLINE word varying_part(word x)
{
    return pick(x.kind == VARYING, x, {0, CONSTANT});
}

/* The assembler joins two of these, or one and a rotation, in one instruction. */
KERNEL_INLINE word operator+(word x, word y)
{
    scope kind = wider(x.kind, y.kind);
    uint32_t in_place = machine::add(x.value, y.value), plain = x.value + y.value;
    return {kind == VARYING ? in_place : plain, kind};
}

/* Returns x * 1 + y. An instruction takes one uniform operand, and `one` is that; were it pushed
 * into an ordinary register, every addition would read three. */
KERNEL_INLINE word add_on_multiplier(word x, word y, uint32_t one)
{
    word product = {machine::multiply_add(x.value, one, y.value), VARYING};
    return pick((x.kind == VARYING) & (y.kind == VARYING), product, x + y);
}

/* Returns x * 1 + k, where k is not VARYING. It is the instruction's one uniform operand, so this 1
 * must be in an ordinary register. */
KERNEL_INLINE word add_fixed_on_multiplier(word x, word k, uint32_t thread_one)
{
    word product = {machine::multiply_add(x.value, thread_one, k.value), VARYING};
    bool is_zero = (k.kind == CONSTANT) & (k.value == 0);
    return pick((x.kind == VARYING) & !is_zero, product, x + k);
}

template <int table> KERNEL_INLINE word logic(word x, word y, word z)
{
    scope kind = wider(x.kind, wider(y.kind, z.kind));
    uint32_t fused = machine::logic<table>(x.value, y.value, z.value);
    uint32_t plain = machine::plain_logic<table>(x.value, y.value, z.value);
    return {kind == VARYING ? fused : plain, kind};
}

KERNEL_INLINE word rotate(word x, int bits)
{
    return {machine::rotate(x.value, bits), x.kind};
}

KERNEL_INLINE word shift(word x, int bits)
{
    return {x.value >> bits, x.kind};
}

/* Rotates right by 11 bits or more, without the integer pipe, given `top`, which is x >> 10. The
 * FP32 pipe shifts that further, and a multiplication by one of `powers` brings the low bits round.
 */
KERNEL_INLINE word rotate_on_fp32(word x, word top, int bits, const uint32_t powers[32])
{
    uint32_t high_bits = machine::shift_as_float(top.value, bits - 10);
    word rotated = {machine::multiply_add(x.value, powers[32 - bits], high_bits), VARYING};
    return pick(x.kind == VARYING, rotated, rotate(x, bits));
}
