#include "cuda/native/listing.h"

#include <cstdio>
#include <map>

namespace native
{
namespace
{

/* After a $, the letters a to d stand for the operands, n for `detail`, and i and o for the flags
 * that go in and out. The others are explained where they are filled in. */
constexpr const char *layouts[] = {
    "IADD3 $d, $a, $b, $c",
    "LOP3.LUT $d, $a, $b, $c, $n, !PT",
    "PRMT $d, $a, $b, $c",
    "SHF.R.U32.HI $d, $a, $b, $c",
    "SHF.R.W.U32 $d, $a, $b, $c",
    "VIMNMX.U32 $d, $a, $b, PT",
    "ISETP.$r.AND $o, PT, $a, $b, $i",
    "VOTE.ALL $o, $i",
    "VIADD $d, $a, $b",
    "IMAD.U32 $d, $a, $b, $c",
    "IMAD.WIDE.U32 $d, $a, $b, $c",
    "CLMAD.$h $d, $a, $b, $c",
    "UMOV $d, $b",
    "ULDC.64 $d, c[0x0][$n]",
    "LDC $d, c[0x0][$n]",
    "LDC.64 $d, c[0x0][$n]",
    "S2R $d, $s",
    "CS2R.32 $d, $s",
    "LDG.E.128.CONSTANT $d, [$a.U32+$b+$n]",
    "LDG.E.STRONG.SYS $d, desc[$b][$a.64]",
    "STG.E.64.STRONG.SYS desc[$c][$a.64], $b",
    "REDG.E.ADD.64.STRONG.GPU desc[$c][$a.64+$n], $b",
    "ATOMG.E.ADD.64.STRONG.GPU PT, $d, desc[$c][$a.64+$n], $b",
    "BRA $i, $t",
    "EXIT",
    "NOP",
};
static_assert(std::size(layouts) == std::size(traits));

std::string hexadecimal(uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "0x%x", number);
    return text;
}

std::string name_of(operand where, bool is_reused = false)
{
    if (where.kind == operand::IMMEDIATE)
        return hexadecimal(where.number);
    if (where.kind == operand::UNIFORM_REGISTER)
        return "UR" + std::to_string(where.number);
    return where.is_register() ? "R" + std::to_string(where.number) + (is_reused ? ".reuse" : "")
                               : "RZ";
}

std::string name_of(flag which)
{
    return (which >= negated ? "!P" : "P") +
           (which % negated == always ? "T" : std::to_string(which % negated));
}

std::string fill(char letter, const instruction &in)
{
    static const char *const relations[] = {"F", "LT", "EQ", "LE", "GT", "NE", "GE", "T"};
    static const std::map<uint32_t, const char *> special_registers = {
        {THREAD_INDEX, "SR_TID.X"}, {BLOCK_INDEX, "SR_CTAID.X"}, {CLOCK, "SR_CLOCKLO"}};
    switch (letter) {
    case 'd':
        return name_of(in.result);
    case 'n':
        return hexadecimal(in.detail);
    case 'i':
        return name_of(in.flag_in);
    case 'o':
        return name_of(in.flag_out);
    case 'r': /* a comparison's relation */
        return relations[in.detail % SIGNED] + std::string(in.detail >= SIGNED ? "" : ".U32");
    case 'h': /* the half of a carry-less product */
        return in.detail ? "HI" : "LO";
    case 's':
        return special_registers.at(in.detail);
    case 't': /* a branch's target, in bytes */
        return hexadecimal(16 * in.detail);
    default:
        return name_of(in.sources.at(size_t(letter - 'a')), in.control.reuse >> (letter - 'a') & 1);
    }
}

} // namespace

std::string describe(const instruction &in)
{
    std::string out = in.guard == always ? "" : "@" + name_of(in.guard) + " ";
    for (const char *at = layouts[in.op]; *at; at++)
        out += *at == '$' ? fill(*++at, in) : std::string(1, *at);
    return out;
}

} // namespace native
