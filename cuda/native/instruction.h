/* The sm_90 instructions that the kernel is made of, before they are encoded. */
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace native
{

/* The names are those of NVIDIA's disassembler. An instruction has up to three sources, in slots
 * a, b and c, and a result d. Only slot b can hold anything but a register. */
enum opcode : uint8_t {
    IADD3,     /* d = a + b + c */
    LOP3,      /* d is a function of a, b and c, bit by bit; `detail` is its truth table */
    PRMT,      /* d is the bytes of a that the digits of b select */
    SHF_R,     /* d = c >> b */
    SHF_R_W,   /* d is the low half of c:a >> b, which is a rotation if a is c */
    VIMNMX,    /* d is the lesser of a and b */
    ISETP,     /* `flag_out` is the `comparison` in `detail` of a with b, and `flag_in` */
    VOTE_ALL,  /* `flag_out` says whether `flag_in` holds in all threads of the warp */
    VIADD,     /* d = a + b */
    IMAD,      /* d = a * b + c */
    IMAD_WIDE, /* likewise, with 64 bits in c and d */
    CLMAD,     /* d is the low 64 bits of the carry-less a * b, or the high ones if `detail` is 1 */
    UMOV,      /* the uniform register d = b */
    ULDC_64,   /* the uniform pair d is the constant memory at `detail` */
    LDC,       /* d is the constant memory at `detail` */
    LDC_64,    /* likewise, for a pair */
    S2R,       /* d is the `special_register` in `detail` */
    CS2R,      /* likewise, for the clock, which it reads at a fixed time after it is issued */
    LDG_128,   /* d is four words that never change, at the uniform pair b + a + `detail` */
    LDG_SYS,   /* d is the word at the pair a, read afresh */
    STG_SYS,   /* stores the pair b at the pair a, so that the host sees it */
    REDG_ADD,  /* adds the pair b to the counter at the pair a + `detail` */
    ATOMG_ADD, /* likewise, and the pair d is the counter's value before */
    BRA,       /* if `flag_in` holds, goes on at the instruction whose index is `detail` */
    EXIT,
    NOP,
};

enum comparison : uint32_t {
    LESS = 1,
    EQUAL = 2,
    AT_MOST = 3,
    GREATER = 4,
    AT_LEAST = 6,
    SIGNED = 8, /* is added to one of the others */
};

enum special_register : uint32_t {
    THREAD_INDEX = 0x21,
    BLOCK_INDEX = 0x25,
    CLOCK = 0x50,
};

/* The part of a multiprocessor that carries an instruction out. MEMORY takes a time that varies. */
enum unit : uint8_t {
    INTEGER,
    MULTIPLY,
    FP64,
    MEMORY,
    UNIFORM,
    CONTROL,
};

struct opcode_traits {
    const char *name;
    unit runs_on;
    uint8_t result_width;          /* in registers; 0 if there is no result */
    std::array<uint8_t, 3> widths; /* of the slots; 0 for one that is not used */
};

inline constexpr opcode_traits traits[] = {
    {"IADD3", INTEGER, 1, {1, 1, 1}},      {"LOP3", INTEGER, 1, {1, 1, 1}},
    {"PRMT", INTEGER, 1, {1, 1, 1}},       {"SHF.R", INTEGER, 1, {1, 1, 1}},
    {"SHF.R.W", INTEGER, 1, {1, 1, 1}},    {"VIMNMX", INTEGER, 1, {1, 1, 0}},
    {"ISETP", INTEGER, 0, {1, 1, 0}},      {"VOTE.ALL", INTEGER, 0, {0, 0, 0}},
    {"VIADD", MULTIPLY, 1, {1, 1, 0}},     {"IMAD", MULTIPLY, 1, {1, 1, 1}},
    {"IMAD.WIDE", MULTIPLY, 2, {1, 1, 2}}, {"CLMAD", FP64, 2, {2, 2, 2}},
    {"UMOV", UNIFORM, 1, {0, 1, 0}},       {"ULDC.64", UNIFORM, 2, {0, 0, 0}},
    {"LDC", MEMORY, 1, {1, 0, 0}},         {"LDC.64", MEMORY, 2, {1, 0, 0}},
    {"S2R", MEMORY, 1, {0, 0, 0}},         {"CS2R", INTEGER, 1, {0, 0, 0}},
    {"LDG.128", MEMORY, 4, {1, 2, 0}},     {"LDG.SYS", MEMORY, 1, {2, 2, 0}},
    {"STG.SYS", MEMORY, 0, {2, 2, 2}},     {"REDG.ADD", MEMORY, 0, {2, 2, 2}},
    {"ATOMG.ADD", MEMORY, 2, {2, 2, 2}},   {"BRA", CONTROL, 0, {0, 0, 0}},
    {"EXIT", CONTROL, 0, {0, 0, 0}},       {"NOP", CONTROL, 0, {0, 0, 0}},
};

constexpr uint32_t zero_register = 255, warp_size = 32;

struct operand {
    enum : uint8_t {
        REGISTER,
        UNIFORM_REGISTER,
        IMMEDIATE,
    } kind = REGISTER;
    uint32_t number = zero_register;

    bool is_register() const
    {
        return kind == REGISTER && number != zero_register;
    }
};

constexpr operand reg(uint32_t number)
{
    return {operand::REGISTER, number};
}

constexpr operand uniform(uint32_t number)
{
    return {operand::UNIFORM_REGISTER, number};
}

constexpr operand immediate(uint32_t value)
{
    return {operand::IMMEDIATE, value};
}

/* A flag is one of the predicate registers 0 to 6, or `always`. Adding `negated` inverts it. */
using flag = uint8_t;
constexpr flag always = 7, negated = 8;

/* The card does not check whether a result is ready: each instruction says how long to wait. */
struct control_code {
    static constexpr uint8_t no_scoreboard = 7;

    uint8_t stall = 1;                    /* clocks until the warp's next instruction */
    uint8_t when_written = no_scoreboard; /* is held until the result is there */
    uint8_t when_read = no_scoreboard;    /* is held until the sources have been read */
    uint8_t awaited = 0;                  /* a bit for each scoreboard that must be free first */
    uint8_t reuse = 0;                    /* a bit for each slot whose register is cached */

    /* Whether the scheduler is asked to stay with this warp, which the reuse cache needs. A longer
     * stall cannot be encoded together with that. */
    bool keeps_warp() const
    {
        return stall <= 11;
    }
};

/* A store or an atomic addition names the memory's descriptor, a uniform pair, in slot c, and
 * LDG_SYS names it in slot b. */
struct instruction {
    opcode op = NOP;
    operand result = {};
    std::array<operand, 3> sources = {};
    uint32_t detail = 0;
    flag flag_out = always, flag_in = always;
    flag guard = always; /* a thread skips the instruction unless this holds */
    control_code control = {};
};

} // namespace native
