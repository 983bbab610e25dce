/* native_probe, which a developer runs: times short sequences of instructions on the card, and
 * compares every prefix of each with the model in model.h. See docs/machine-code.md. */
#include "cuda/native/control.h"
#include "cuda/native/cubin.h"
#include "cuda/native/files.h"
#include "cuda/native/frame.h"
#include "cuda/native/gpu.h"
#include "cuda/native/listing.h"
#include "cuda/native/model.h"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <stdexcept>

namespace
{

using namespace native;
using sequence = std::vector<instruction>;

constexpr char usage[] = "usage: native_probe COUNT [VARIANT SCHEDULE]";
constexpr size_t sequence_length = 16;

/* The registers of the code around a sequence. Two readings of the clock make a pair. */
constexpr operand pass = reg(2), began = reg(4), ended = reg(5), address = reg(6);
constexpr operand descriptor = uniform(4), zero = reg(zero_register);

/* With so few registers, results are often read soon, and sources are often read again. */
sequence random_sequence(std::mt19937 &chance)
{
    std::array<uint32_t, 12> numbers = {};
    std::iota(numbers.begin(), numbers.end(), frame::first_free_register);
    sequence out;
    while (out.size() < sequence_length) {
        std::shuffle(numbers.begin(), numbers.end(), chance);
        operand d = reg(numbers[0]), a = reg(numbers[1]), b = reg(numbers[2]), c = reg(numbers[3]);
        const instruction choices[] = {
            {IADD3, d, {a, b, c}},
            {LOP3, d, {a, b, c}, 0xe8},
            {IMAD, d, {a, immediate(1), c}},
            {VIADD, d, {a, immediate(1)}},
            {CLMAD, reg(d.number & ~1U), {reg(a.number & ~1U), uniform(frame::first_polynomial)}},
        };
        out.push_back(choices[chance() % std::size(choices)]);
    }
    return out;
}

/* Returns the arithmetic of a variant's kernel, in its order. */
sequence arithmetic_of(const char *name, const char *schedule_path)
{
    variant shape = find_variant(name);
    graph nodes = build_graph(shape);
    program kernel = build_program(shape, nodes, load_schedule(schedule_path, nodes)).value();
    sequence out;
    for (const instruction &in : kernel.code)
        if (traits[in.op].runs_on <= FP64 && in.result.is_register() &&
            in.result.number >= frame::first_free_register)
            out.push_back({in.op, in.result, in.sources, in.detail});
    return out;
}

/* A hold is a clock in which an instruction waits for the register file. The stalls are known from
 * the control codes, so the holds are what the model must predict. */
int predict_holds(const sequence &code, size_t first, size_t end)
{
    scheduler_model model;
    std::array<size_t, zero_register> writers = {}; /* the index of each register's, or 0 */
    int holds = 0;
    for (size_t index = first; index < end; index++) {
        const instruction &in = code[index];
        std::array<slot_read, 3> reads;
        for (size_t slot = 0; slot < 3; slot++) {
            if (!in.sources[slot].is_register())
                continue;
            uint32_t number = in.sources[slot].number;
            /* Of a pair, the register that was written last counts. */
            if (in.op == CLMAD && writers[number + 1] > writers[number])
                number++;
            size_t writer = writers[number], distance = index - writer;
            reads[slot] = {int16_t((writer ? writer - first + 1 : 0) * 256 + number),
                           uint8_t(number % 2),
                           uint8_t(writer && distance < flag_latency ? distance : 0)};
        }
        holds += model.issue(traits[in.op].runs_on, reads, code[index - 1].control.stall).hold;
        for (uint32_t part = 0; part < traits[in.op].result_width; part++)
            writers[in.result.number + part] = index;
    }
    return holds;
}

struct experiment {
    sequence code;
    std::vector<int> stalls, predicted_holds; /* for each prefix, from the empty one on */
};

/* Each prefix runs between two readings of the clock. Only the last of three passes counts, when
 * its instructions are in the cache. A NOP lets everything before it end. */
experiment prepare(const sequence &subject)
{
    experiment out;
    sequence &code = out.code;
    code = {{ULDC_64, descriptor, {}, frame::descriptor_address},
            {LDC_64, address, {}, frame::parameter_address + offsetof(kernel_arguments, hits)}};
    std::vector<size_t> starts;
    for (size_t length = 0; length <= subject.size(); length++) {
        code.push_back({VIADD, pass, {zero, immediate(0)}});
        code.push_back({NOP});
        auto loop = static_cast<uint32_t>(code.size());
        code.insert(code.end(), {{VIADD, pass, {pass, immediate(1)}},
                                 {ISETP, {}, {pass, immediate(3)}, LESS, 0},
                                 {NOP},
                                 {CS2R, began, {}, CLOCK},
                                 {NOP}});
        starts.push_back(code.size());
        code.insert(code.end(), subject.begin(), subject.begin() + ptrdiff_t(length));
        code.insert(code.end(), {{NOP},
                                 {CS2R, ended, {}, CLOCK},
                                 {NOP},
                                 {BRA, {}, {}, loop, always, 0},
                                 {STG_SYS, {}, {address, began, descriptor}},
                                 {VIADD, address, {address, immediate(sizeof(kernel_hit))}}});
    }
    code.push_back({EXIT});
    set_control_codes(code);

    for (size_t length = 0; length < starts.size(); length++) {
        size_t start = starts[length];
        int &stalls = out.stalls.emplace_back();
        for (size_t index = start - 2; index <= start + length; index++)
            stalls += code[index].control.stall;
        out.predicted_holds.push_back(predict_holds(code, start, start + length));
    }
    /* As in the kernel's loop, NOPs stand for the stalls. Later prefixes go first, as they move. */
    for (size_t length = starts.size(); length-- > 0;)
        fill_stalls(code, starts[length], starts[length] + length);
    return out;
}

/* Returns whether the model is right about every prefix. If not, it prints the sequence. */
bool compare(gpu &card, const sequence &subject)
{
    experiment trial = prepare(subject);
    static launch_memory memory;
    card.run(card.load(pack_cubin("probe", {trial.code, zero_register}), "probe"), 1, warp_size, {},
             memory);
    std::vector<int> holds;
    for (size_t length = 0; length < trial.stalls.size(); length++) {
        auto [first_clock, last_clock] = memory.hits[length];
        holds.push_back(int(last_clock - first_clock) - trial.stalls[length]);
    }
    if (holds == trial.predicted_holds)
        return true;
    printf("holds so far: card, model\n%4d %4d\n", holds[0], 0);
    for (size_t i = 0; i < subject.size(); i++)
        printf("%4d %4d  %s\n", holds[i + 1], trial.predicted_holds[i + 1],
               describe(subject[i]).c_str());
    return false;
}

/* The sequences are cut from `source`, or are random if that is empty. */
void probe(unsigned long count, const sequence &source)
{
    gpu card;
    std::mt19937 chance(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp): runs are to be compared */
    unsigned long exact = 0;
    for (unsigned long i = 0; i < count; i++) {
        if (source.empty()) {
            exact += compare(card, random_sequence(chance));
        } else {
            auto first = source.begin() + ptrdiff_t(i * (source.size() - sequence_length) / count);
            exact += compare(card, {first, first + sequence_length});
        }
    }
    printf("the model is exact for %lu of %lu sequences\n", exact, count);
}

} // namespace

int main(int argc, char **argv)
{
    try {
        char *rest = nullptr;
        long count = strtol(argc == 2 || argc == 4 ? argv[1] : "", &rest, 10);
        if (count < 1 || *rest)
            throw std::runtime_error(usage);
        probe(static_cast<unsigned long>(count),
              argc == 4 ? arithmetic_of(argv[2], argv[3]) : sequence{});
        return 0;
    } catch (const std::exception &failure) {
        fprintf(stderr, "native_probe: %s\n", failure.what());
        return 1;
    }
}
