/* SHA-256's four sigma functions (FIPS 180-4, 4.1.2), for both the PTX and the machine code. */
#pragma once

#include <stdint.h>

enum sigma_kind : uint32_t {
    BIG_SIGMA0,
    BIG_SIGMA1,
    SMALL_SIGMA0,
    SMALL_SIGMA1,
};

/* A sigma is the XOR of three rotations to the right, but a small sigma's third is a shift. */
constexpr uint32_t sigma_distances[4][3] = {{2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10}};

/* A carry-less multiplication is an XOR of shifts. The carry-less product of a word with this
 * polynomial therefore has the word's sigma in bits 32 to 63. */
constexpr uint64_t sigma_polynomial(sigma_kind kind) noexcept
{
    uint64_t polynomial = 0;
    for (int term = 0; term < 3; term++) {
        bool is_shift = kind >= SMALL_SIGMA0 && term == 2;
        polynomial |= uint64_t{is_shift ? 1U : 0x100000001U} << (32 - sigma_distances[kind][term]);
    }
    return polynomial;
}

/* Device code can use a constant number, but cannot call the function above. */
template <sigma_kind kind> struct sigma {
    static constexpr int first = sigma_distances[kind][0], second = sigma_distances[kind][1],
                         third = sigma_distances[kind][2];
    static constexpr uint64_t polynomial = sigma_polynomial(kind);
};
