/* The variants of the kernel that are compiled to PTX. All give the same hits. They differ in which
 * of a multiprocessor's pipes does which operation, and the best split depends on the card. */
#pragma once

#include <stdint.h>

/* CMakeLists.txt reads the names from these lines. kernel.h says what their order means. */
#define KERNEL_VARIANTS(X)                                                                         \
    X(integer_many)                                                                                \
    X(integer_one)                                                                                 \
    X(fp32_many)                                                                                   \
    X(fp32_one)                                                                                    \
    X(plain_many)                                                                                  \
    X(plain_one)                                                                                   \
    X(clmad24_many)                                                                                \
    X(clmad24_one)                                                                                 \
    X(clmad32_many)                                                                                \
    X(clmad32_one)                                                                                 \
    X(clmad40_many)                                                                                \
    X(clmad40_one)                                                                                 \
    X(clmad200_many)                                                                               \
    X(clmad200_one)                                                                                \
    X(clmad_all_many)                                                                              \
    X(clmad_all_one)

/* Which additions go to the multiply pipe. */
enum class on_multiplier {
    NONE,
    VARYING_TERMS, /* those of two terms that differ from thread to thread */
    ALL,           /* constants too, which only sm_90 and sm_100 send there unasked */
};

/* A hash has so many big sigmas that the host cannot compute. With this number as
 * `carryless_sigmas`, the small sigmas are carry-less multiplications too. */
constexpr int EVERY_SIGMA = 236;

/* The variant that every card must be able to run. It names every parameter. */
struct integer_many {
    /* A nonce's schedule costs a fifth of a hash, so among 128 versions its share is under 0.2%.
     * More would only make a block, which cannot be stopped, take longer. */
    static constexpr uint32_t min_versions = 2, max_versions = 128;
    /* `blocks` must fit on a multiprocessor, which limits the registers of a thread. */
    static constexpr uint32_t threads = 256, blocks = 2;
    static constexpr uint32_t nonces_per_thread = 1;

    static constexpr on_multiplier additions = on_multiplier::VARYING_TERMS;
    /* Whether the small sigmas' rotations by 17, 18 and 19 go to the FP32 pipe. */
    static constexpr bool rotates_on_fp32 = false;
    /* Whether one word of the schedule in four ends with a sum of three terms, on the integer pipe.
     * That saves an instruction and a read of a register. */
    static constexpr bool has_three_way_sums = false;
    /* How many of a hash's big sigmas are carry-less multiplications. They are spread evenly. */
    static constexpr int carryless_sigmas = 0;
};

/* For Pascal, where a 32-bit multiplication takes three instructions. */
struct plain_many : integer_many {
    static constexpr on_multiplier additions = on_multiplier::NONE;
};

/* Without carry-less multiplication, this leaves the integer pipe the least to do. A block this
 * large leaves a thread 96 registers. With more, the assembler for sm_90 keeps `one` in an ordinary
 * register, and every addition then reads three. */
struct fp32_many : integer_many {
    static constexpr uint32_t threads = 640, blocks = 1;
    static constexpr on_multiplier additions = on_multiplier::ALL;
    static constexpr bool rotates_on_fp32 = true, has_three_way_sums = true;
};

template <int count> struct clmad_many : fp32_many {
    static constexpr int carryless_sigmas = count;
};

/* A GeForce takes a carry-less multiplication once in 64 clocks, so it has time for few. */
using clmad24_many = clmad_many<24>;
using clmad32_many = clmad_many<32>;
using clmad40_many = clmad_many<40>;

/* An A100 takes one in 8 clocks. */
struct clmad200_many : integer_many {
    static constexpr int carryless_sigmas = 200;
};

/* An H100 or a B200 takes one in 4 clocks. Its integer pipe then has time for the additions. */
struct clmad_all_many : plain_many {
    static constexpr int carryless_sigmas = EVERY_SIGMA;
};

template <class many, uint32_t block_threads = 256, uint32_t block_count = 2>
struct for_one_version : many {
    static constexpr uint32_t threads = block_threads, blocks = block_count;
    static constexpr bool has_three_way_sums = false;
    /* With 64 nonces, a block's start costs little, and on an H100 it still ends within 1 ms. */
    static constexpr uint32_t min_versions = 1, max_versions = 1, nonces_per_thread = 64;
};

using integer_one = for_one_version<integer_many>;
using plain_one = for_one_version<plain_many>;
using fp32_one = for_one_version<fp32_many, 512, 1>;
using clmad24_one = for_one_version<clmad24_many, 512, 1>;
using clmad32_one = for_one_version<clmad32_many, 512, 1>;
using clmad40_one = for_one_version<clmad40_many, 512, 1>;
using clmad200_one = for_one_version<clmad200_many>;
using clmad_all_one = for_one_version<clmad_all_many, 1024, 1>;
