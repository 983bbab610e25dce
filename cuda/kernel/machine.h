/* The GPU instructions that the kernel is written in, each beside its meaning in plain C++, which
 * is what the host build runs. Nothing else in the kernel differs between the two builds. */
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define KERNEL_INLINE __device__ __forceinline__
#define KERNEL_TABLE __device__ constexpr
#define KERNEL_UNROLL _Pragma("unroll")
#define KERNEL_KEEP_LOOP _Pragma("unroll 1")
#else
#define KERNEL_INLINE inline __attribute__((always_inline))
#define KERNEL_TABLE constexpr
#define KERNEL_UNROLL /* it would take the host's compiler 20 s a variant */
#define KERNEL_KEEP_LOOP
#endif

namespace machine
{

/* Two adjacent registers. */
struct pair {
    uint32_t low, high;
};

/* These are truth tables, as lop3 takes them. */
enum {
    XOR = 0x96,
    CHOICE = 0xe2, /* y ? x : z */
    MAJORITY = 0xe8,
};

template <int table> KERNEL_INLINE uint32_t plain_logic(uint32_t x, uint32_t y, uint32_t z)
{
    return table == XOR ? x ^ y ^ z : table == CHOICE ? z ^ (y & (x ^ z)) : (x & y) | (z & (x | y));
}

KERNEL_INLINE uint32_t rotate(uint32_t x, int bits)
{
    return x >> bits | x << (32 - bits);
}

#ifdef __CUDACC__

/* Returns x + y. It is assembly, because the compiler would reorder a sum. */
KERNEL_INLINE uint32_t add(uint32_t x, uint32_t y)
{
    uint32_t result;
    asm("add.u32 %0, %1, %2;" : "=r"(result) : "r"(x), "r"(y));
    return result;
}

/* Returns x * y + z. It is assembly, because the compiler would factor a common `y` out of a sum.
 */
KERNEL_INLINE uint32_t multiply_add(uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t result;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(x), "r"(y), "r"(z));
    return result;
}

/* Applies any function of three bits, by its truth table. It is assembly, because the compiler
 * would share parts between rounds, and so need more instructions. */
template <int table> KERNEL_INLINE uint32_t logic(uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t result;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(x), "r"(y), "r"(z), "n"(table));
    return result;
}

/* These two are assembly, because the compiler would use shifts, and the assembler keep them. */
KERNEL_INLINE uint64_t join(pair x)
{
    uint64_t result;
    asm("mov.b64 %0, {%1, %2};" : "=l"(result) : "r"(x.low), "r"(x.high));
    return result;
}

KERNEL_INLINE pair split(uint64_t x)
{
    pair result;
    asm("mov.b64 {%0, %1}, %2;" : "=r"(result.low), "=r"(result.high) : "l"(x));
    return result;
}

/* Returns bits 32 to 63 of the carry-less product of `x` and `factor`. The instruction, which needs
 * PTX 9.3 and sm_80, reads an even register and the odd one after it. One of them holds `x`, as
 * `is_odd` says, and the other holds 0. */
template <uint64_t factor> KERNEL_INLINE uint32_t carryless_multiply(uint32_t x, bool is_odd)
{
    uint64_t low_half, high_half;
    asm("clmad.lo.u64 %0, %1, %2, 0;" : "=l"(low_half) : "l"(join({x, 0})), "n"(factor));
    asm("clmad.hi.u64 %0, %1, %2, 0;" : "=l"(high_half) : "l"(join({0, x})), "n"(factor));
    return is_odd ? split(high_half).low : split(low_half).high;
}

/* Returns x >> bits, for an `x` under 2^24. Read as a float, such a word is that integer times
 * 2^-149, so rounding the product toward zero just drops the fraction. Subnormals must not be
 * flushed. */
KERNEL_INLINE uint32_t shift_as_float(uint32_t x, int bits)
{
    return __float_as_uint(__fmul_rz(__uint_as_float(x), 1.0F / float(1 << bits)));
}

/* Keeps the compiler from moving the computation of `x` to where it is used. */
KERNEL_INLINE uint32_t pin(uint32_t x)
{
    asm volatile("" : "+r"(x));
    return x;
}

/* Loads eight words, aligned to 16 bytes, that do not change during the launch. */
KERNEL_INLINE void load_eight(uint32_t out[8], const uint32_t *words)
{
    KERNEL_UNROLL
    for (int i = 0; i < 8; i += 4) {
        uint4 four = __ldg(reinterpret_cast<const uint4 *>(words + i));
        out[i] = four.x, out[i + 1] = four.y, out[i + 2] = four.z, out[i + 3] = four.w;
    }
}

KERNEL_INLINE uint32_t swap_bytes(uint32_t x)
{
    return __byte_perm(x, 0, 0x0123);
}

/* Returns what the counter held before. */
KERNEL_INLINE uint64_t atomic_add(uint64_t *counter, uint64_t amount)
{
    return atomicAdd(reinterpret_cast<unsigned long long *>(counter), amount);
}

KERNEL_INLINE uint32_t load_fresh(const uint32_t *address)
{
    return *static_cast<const volatile uint32_t *>(address);
}

/* Makes one store, which the host sees whole and at once. */
KERNEL_INLINE void publish(void *address, pair x)
{
    *static_cast<volatile uint64_t *>(address) = uint64_t{x.high} << 32 | x.low;
}

/* The kernel's barriers are for speed: threads exchange nothing. */
KERNEL_INLINE void keep_in_step()
{
    __syncthreads();
}

#else

inline uint32_t add(uint32_t x, uint32_t y)
{
    return x + y;
}

inline uint32_t multiply_add(uint32_t x, uint32_t y, uint32_t z)
{
    return x * y + z;
}

template <int table> inline uint32_t logic(uint32_t x, uint32_t y, uint32_t z)
{
    return plain_logic<table>(x, y, z);
}

template <uint64_t factor> inline uint32_t carryless_multiply(uint32_t x, bool)
{
    uint64_t product = 0;
#pragma GCC unroll 6
    for (uint64_t left = factor; left; left &= left - 1)
        product ^= uint64_t{x} << __builtin_ctzll(left);
    return static_cast<uint32_t>(product >> 32);
}

inline uint32_t shift_as_float(uint32_t x, int bits)
{
    return x >> bits;
}

inline uint32_t pin(uint32_t x)
{
    return x;
}

inline void load_eight(uint32_t out[8], const uint32_t *words)
{
    __builtin_memcpy(out, words, 8 * sizeof *words);
}

inline uint32_t swap_bytes(uint32_t x)
{
    return __builtin_bswap32(x);
}

inline uint64_t atomic_add(uint64_t *counter, uint64_t amount)
{
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

inline uint32_t load_fresh(const uint32_t *address)
{
    return __atomic_load_n(address, __ATOMIC_RELAXED);
}

inline void publish(void *address, pair x)
{
    __atomic_store_n(static_cast<uint64_t *>(address), uint64_t{x.high} << 32 | x.low,
                     __ATOMIC_RELAXED);
}

inline void keep_in_step()
{
}

#endif

} // namespace machine
