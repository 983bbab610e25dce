/* NVIDIA does not publish the encoding. The fields are those that its disassembler shows. */
#include "cuda/native/encoding.h"

#include "cuda/native/listing.h"

#include <stdexcept>

namespace native
{
namespace
{

struct bits {
    uint64_t words[2] = {};

    /* No field crosses from one word into the other. */
    void put(int first, int width, uint64_t value)
    {
        if (value >> width)
            throw std::range_error(std::to_string(value) + " does not fit in the " +
                                   std::to_string(width) + " bits from bit " +
                                   std::to_string(first));
        words[first / 64] |= value << first % 64;
    }
};

/* These are bits 0 to 11, and what is fixed in bits 64 to 95: types, widths, scopes, and flags
 * that are not used. Where bits 9 to 11 are 0, the kind of slot b fills them. */
struct pattern {
    uint32_t low, high;
};

constexpr pattern patterns[] = {
    {0x010, 0x07ffe000}, /* IADD3 */
    {0x012, 0x078e0000}, /* LOP3 */
    {0x016, 0x00000000}, /* PRMT */
    {0x019, 0x00011600}, /* SHF_R */
    {0x019, 0x00001e00}, /* SHF_R_W */
    {0x048, 0x03fe0000}, /* VIMNMX */
    {0x00c, 0x00700070}, /* ISETP */
    {0x806, 0x00000000}, /* VOTE_ALL */
    {0x036, 0x00000000}, /* VIADD */
    {0x024, 0x078e0000}, /* IMAD */
    {0x025, 0x078e0000}, /* IMAD_WIDE */
    {0x02c, 0x00000000}, /* CLMAD */
    {0x882, 0x00000000}, /* UMOV */
    {0xab9, 0x00000a00}, /* ULDC_64 */
    {0xb82, 0x00000800}, /* LDC */
    {0xb82, 0x00000a00}, /* LDC_64 */
    {0x919, 0x00000000}, /* S2R */
    {0x805, 0x00000000}, /* CS2R */
    {0x981, 0x081e8d00}, /* LDG_128 */
    {0x981, 0x0c1f5900}, /* LDG_SYS */
    {0x986, 0x0c115b00}, /* STG_SYS */
    {0x98e, 0x0c10e580}, /* REDG_ADD */
    {0x9a8, 0x081ee5c0}, /* ATOMG_ADD */
    {0x947, 0x00000000}, /* BRA */
    {0x94d, 0x03800000}, /* EXIT */
    {0x918, 0x00000000}, /* NOP */
};
static_assert(std::size(patterns) == std::size(traits));

/* `width` counts registers. A pair or a four must begin at a multiple of its width. */
void put_operand(bits &out, int first, operand where, uint32_t width)
{
    if (where.kind == operand::IMMEDIATE && first != 32)
        throw std::range_error("only slot b holds an immediate");
    if (where.kind != operand::IMMEDIATE && where.number != zero_register && width > 1 &&
        where.number % width)
        throw std::range_error("register " + std::to_string(where.number) + " is not aligned");
    constexpr int field_widths[] = {8, 6, 32}; /* by the operand's kind */
    out.put(first, field_widths[where.kind], where.number);
}

void put_operands(bits &out, const instruction &in)
{
    static constexpr int first_bits[] = {24, 32, 64};
    const opcode_traits &shape = traits[in.op];
    if (shape.result_width || in.op == VOTE_ALL)
        put_operand(out, 16, in.result, shape.result_width);
    for (size_t slot = 0; slot < 3; slot++)
        if (shape.widths[slot])
            put_operand(out, first_bits[slot], in.sources[slot], shape.widths[slot]);
    if (patterns[in.op].low >> 9)
        return;
    auto kind = in.sources[1].kind;
    out.put(9, 3, kind == operand::REGISTER ? 1 : kind == operand::IMMEDIATE ? 4 : 6);
    out.put(91, 1, kind == operand::UNIFORM_REGISTER);
}

/* A branch counts in units of four bytes from the instruction after it, in three fields. */
void put_distance(bits &out, int64_t instructions)
{
    auto distance = static_cast<uint64_t>(instructions * 4) % (uint64_t{1} << 56);
    out.put(16, 8, distance % (1 << 8));
    out.put(34, 30, (distance >> 8) % (1 << 30));
    out.put(64, 18, distance >> 38);
}

void put_detail(bits &out, const instruction &in, size_t index)
{
    switch (in.op) {
    case LOP3:
    case S2R:
    case CS2R:
        out.put(72, 8, in.detail);
        break;
    case CLMAD:
        out.put(77, 1, in.detail);
        break;
    case ISETP:
        out.put(73, 1, in.detail / SIGNED);
        out.put(76, 3, in.detail % SIGNED);
        [[fallthrough]];
    case VOTE_ALL:
        out.put(81, 3, in.flag_out);
        out.put(87, 4, in.flag_in);
        break;
    case ULDC_64:
    case LDC:
    case LDC_64:
        out.put(38, 16, in.detail);
        break;
    case LDG_128:
    case REDG_ADD:
    case ATOMG_ADD:
        out.put(40, 23, in.detail); /* the bit above these is a sign */
        break;
    case BRA:
        put_distance(out, int64_t{in.detail} - static_cast<int64_t>(index) - 1);
        out.put(87, 4, in.flag_in);
        break;
    default:
        break;
    }
}

void put_control(bits &out, const control_code &control)
{
    out.put(105, 4, control.stall);
    out.put(109, 1, control.keeps_warp());
    out.put(110, 3, control.when_written);
    out.put(113, 3, control.when_read);
    out.put(116, 6, control.awaited);
    out.put(122, 3, control.reuse);
}

} // namespace

std::vector<uint64_t> encode(const std::vector<instruction> &code)
{
    std::vector<uint64_t> words;
    for (size_t index = 0; index < code.size(); index++) {
        const instruction &in = code[index];
        bits out;
        out.put(0, 12, patterns[in.op].low);
        out.put(64, 32, patterns[in.op].high);
        try {
            out.put(12, 4, in.guard);
            put_operands(out, in);
            put_detail(out, in, index);
            put_control(out, in.control);
        } catch (const std::range_error &fault) {
            throw std::range_error("cannot encode " + describe(in) + ": " + fault.what());
        }
        words.insert(words.end(), out.words, out.words + 2);
    }
    return words;
}

} // namespace native
