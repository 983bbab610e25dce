/* The scanner for AVX-512, which rotates and combines three values in one instruction each. */
#include "common/cpu/scanner.h"

#ifdef __x86_64__

#include <immintrin.h>

#define LANES 16
#define STREAMS 2
#define TARGET __attribute__((target("avx512f")))
/* However Maj is written in C, GCC makes two instructions of it. */
#define MAJORITY(a, b, c)                                                                          \
    ((lanes)_mm512_ternarylogic_epi32((__m512i)(c), (__m512i)(b), (__m512i)(a), 0xe8))
#define PIN(sum) __asm__("" : "+v"(sum))
#include "common/cpu/lanes.h"

static bool is_supported(void)
{
    return __builtin_cpu_supports("avx512f");
}

const struct scanner scanner_avx512 = {"avx512", is_supported, lanes_scan};

#endif
