/* A warp takes 32 adjacent nonces in a turn, and decides for itself whether to start. Its threads
 * never part: they vote on each branch, and what only some of them must do has a guard. */
#include "cuda/native/program.h"

#include "cuda/kernel/kernel.h"
#include "cuda/kernel/sigma.h"
#include "cuda/native/control.h"
#include "cuda/native/frame.h"
#include "cuda/native/model.h"
#include "cuda/native/registers.h"

namespace native
{
namespace
{

#define ARGUMENT(field) (frame::parameter_address + uint32_t{offsetof(kernel_arguments, field)})

/* An offset is a nonce less the launch's first. */
constexpr operand first_offset = reg(2), last_offset = reg(3), last_turn = reg(4);
/* Three pairs serve for everything else. */
constexpr operand address = reg(6), x = reg(8), x_high = reg(9), y = reg(10), y_high = reg(11);
static_assert(y_high.number < frame::first_free_register);

constexpr operand descriptor = uniform(4), nonce_count = uniform(10), hit_capacity = uniform(12),
                  generation = uniform(13), version_count = uniform(14);
static_assert(ARGUMENT(threshold) == ARGUMENT(nonce_first) + 4 &&
              ARGUMENT(generation) == ARGUMENT(hit_capacity) + 4);

constexpr size_t instructions_in_line = 8;

constexpr flag has_more_turns = 2, wanted = 3;
constexpr operand zero = reg(zero_register);

constexpr operand minus(uint32_t number)
{
    return immediate(0 - number);
}

/* Returns the invariants in the order in which their sources are ready, which needs few stalls. */
std::vector<value> order_prologue(const graph &nodes)
{
    std::vector<value> order;
    std::vector<int> ready(nodes.size());
    for (value id = 0; id < nodes.count(); id++) {
        if (nodes[id].when != scope::INVARIANT)
            continue;
        order.push_back(id);
        for (value source : nodes[id].how.sources)
            if (source != none && nodes[source].when == scope::INVARIANT)
                ready[size_t(id)] =
                    std::max(ready[size_t(id)],
                             ready[size_t(source)] + latency(traits[nodes[source].how.op].runs_on,
                                                             traits[nodes[id].how.op].runs_on));
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](value a, value b) { return ready[size_t(a)] < ready[size_t(b)]; });
    return order;
}

/* Returns the truth table for the same function with its sources in other slots. */
uint32_t permute_table(uint32_t table, const operation &before, const operation &after)
{
    uint32_t permuted = 0;
    for (uint32_t inputs = 0; inputs < 8; inputs++) {
        uint32_t old_inputs = 0;
        for (value source : before.sources) {
            auto slot = std::find(after.sources.begin(), after.sources.end(), source);
            old_inputs = old_inputs << 1 | (inputs >> (after.sources.end() - slot - 1) & 1);
        }
        permuted |= (table >> old_inputs & 1) << inputs;
    }
    return permuted;
}

class writer
{
  public:
    writer(const variant &its_shape, const graph &all, const schedule &chosen,
           const allocation &allocated)
        : shape(its_shape), nodes(all), plan(chosen), where(allocated)
    {
    }

    std::vector<instruction> write(const std::vector<value> &prologue)
    {
        load_uniforms();
        decide_to_start();
        size_t early_exit = code.size();
        branch(wanted + negated, 0);
        count_hashes();
        for (uint32_t number : where.zeros)
            emit(code.size() % 2 ? IADD3 : VIADD, reg(number), {zero, immediate(0)});
        for (value id : prologue)
            code.push_back(lower(id));

        /* This branch makes all results ready before the loop, which starts a line of the cache. */
        size_t loop = (code.size() / instructions_in_line + 1) * instructions_in_line;
        branch(always, loop);
        code.resize(loop);
        turn(loop);
        size_t loop_branch = code.size() - 1;
        report_hit();
        branch(has_more_turns, loop);
        code[early_exit].detail = static_cast<uint32_t>(code.size());
        emit(EXIT, {}, {});
        set_control_codes(code);
        fill_stalls(code, loop, loop_branch);
        return std::move(code);
    }

  private:
    const variant &shape;
    const graph &nodes;
    const schedule &plan;
    const allocation &where;
    std::vector<instruction> code;

    instruction &emit(opcode op, operand result, std::array<operand, 3> sources,
                      uint32_t detail = 0)
    {
        return code.emplace_back(instruction{op, result, sources, detail});
    }

    void compare(flag result, operand left, uint32_t how, operand right, flag also = always)
    {
        emit(ISETP, {}, {left, right}, how).flag_out = result;
        code.back().flag_in = also;
    }

    void branch(flag guard, size_t target)
    {
        emit(BRA, {}, {}, static_cast<uint32_t>(target)).guard = guard;
    }

    void load_uniforms()
    {
        emit(ULDC_64, descriptor, {}, frame::descriptor_address);
        emit(ULDC_64, nonce_count, {}, ARGUMENT(nonce_count));
        emit(ULDC_64, hit_capacity, {}, ARGUMENT(hit_capacity));
        emit(ULDC_64, version_count, {}, ARGUMENT(version_count));
        emit(ULDC_64, frame::table, {}, ARGUMENT(table));
        emit(ULDC_64, frame::nonce_first, {}, ARGUMENT(nonce_first));
        for (uint32_t i = 0; i < 2 * std::size(sigma_distances); i++) {
            auto half = static_cast<uint32_t>(sigma_polynomial(sigma_kind{i / 2}) >> i % 2 * 32);
            emit(UMOV, uniform(frame::first_polynomial + i), {zero, immediate(half)});
        }
    }

    /* Sets `wanted` if the warp has nonces in the range and the launch has not been stopped. Leaves
     * the warp's first offset in x, and the thread's place in the warp in y. */
    void decide_to_start()
    {
        emit(LDC_64, address, {}, ARGUMENT(stop));
        emit(S2R, y, {}, THREAD_INDEX);
        emit(S2R, x, {}, BLOCK_INDEX);
        emit(LDG_SYS, y_high, {address, descriptor});
        emit(VIADD, last_offset, {zero, nonce_count});
        emit(LOP3, x_high, {y, minus(warp_size)}, 0xc0);
        emit(IMAD, x, {x, immediate(shape.threads * shape.nonces_per_thread)});
        emit(LOP3, y, {y, immediate(warp_size - 1)}, 0xc0);
        emit(VIADD, last_offset, {last_offset, minus(1)});
        emit(IMAD, x, {x_high, immediate(shape.nonces_per_thread), x});
        emit(VIADD, x_high, {zero, generation});
        emit(IMAD, y_high, {x_high, minus(1), y_high});
        compare(wanted, x, AT_MOST, last_offset);
        compare(wanted, y_high, AT_MOST + SIGNED, immediate(0), wanted);
        emit(VOTE_ALL, {}, {}).flag_out = wanted;
        code.back().flag_in = wanted;
    }

    /* A warp that starts does all of its hashes, so one thread counts them now. */
    void count_hashes()
    {
        emit(LDC_64, address, {}, ARGUMENT(counters));
        compare(wanted, y, EQUAL, immediate(0));
        emit(IADD3, first_offset, {x, y});
        emit(IMAD, y, {x, minus(1), last_offset});
        emit(VIADD, frame::turn, {zero, immediate(0)});
        emit(VIADD, x_high, {zero, immediate(0)});
        /* Now y becomes the number of the warp's nonces, less one. */
        emit(VIMNMX, y, {y, immediate(warp_size * shape.nonces_per_thread - 1)});
        emit(VIADD, frame::first_nonce, {first_offset, frame::nonce_first});
        emit(VIADD, x, {y, immediate(1)});
        emit(SHF_R, last_turn, {zero, immediate(5), y});
        emit(IMAD, x, {x, version_count});
        emit(VIADD, last_turn, {last_turn, version_count});
        emit(VIADD, last_turn, {last_turn, immediate(stage_count - 2)});
        emit(REDG_ADD, {}, {address, x, descriptor}, offsetof(kernel_counters, hashes)).guard =
            wanted;
    }

    instruction lower(value id) const
    {
        const node &each = nodes[id];
        const operation &how = plan.operations[size_t(id)];
        auto location = [&](value of) {
            return nodes[of].when == scope::GIVEN ? nodes[of].given
                                                  : reg(where.registers[size_t(of)]);
        };
        instruction out = {how.op, is_in_register(each) ? location(id) : zero, {}, each.detail};
        if (each.is_flag)
            out.flag_out = static_cast<flag>(each.given.number);
        for (size_t slot = 0; slot < 3; slot++) {
            value source = how.sources[slot];
            if (source != none && nodes[source].is_flag)
                out.flag_in = static_cast<flag>(nodes[source].given.number);
            else if (source != none)
                out.sources[slot] = location(source);
        }
        if (how.op == LOP3)
            out.detail = permute_table(each.detail, each.how, how);
        if (how.op == IMAD && each.sum != none)
            out.sources[1] = immediate(1);
        if (how.op == LDC)
            out.detail += frame::parameter_address;
        if (how.op == CLMAD) {
            /* A source in the upper half of its pair moves the product up by 32 bits. */
            out.detail = out.sources[0].number % 2;
            out.sources[0].number &= ~1U;
            out.result.number &= ~1U;
        }
        return out;
    }

    /* The loop is left when the turns are over, and for a moment when a thread has a hit. */
    void turn(size_t loop)
    {
        compare(has_more_turns, frame::turn, LESS, last_turn);
        for (size_t i = 0; i + 1 < plan.order.size(); i++)
            code.push_back(lower(plan.order[i]));
        emit(VIADD, frame::turn, {frame::turn, immediate(1)});
        branch(has_more_turns, loop);
        code.back().flag_in = frame::all_miss;
    }

    /* The last stage gives no hash in the first turns, nor one in the range in spare threads. */
    void report_hit()
    {
        bool rolls = shape.max_versions > 1;
        emit(LDC_64, address, {}, ARGUMENT(counters));
        emit(VIADD, y_high, {frame::turn, minus(stage_count)});
        emit(IADD3, x, {zero, immediate(1)});
        emit(VIADD, x_high, {zero, immediate(0)});
        emit(IMAD, y, {y_high, immediate(rolls ? 0 : warp_size), first_offset});
        compare(wanted, y_high, AT_LEAST + SIGNED, immediate(0), frame::misses + negated);
        compare(wanted, y, AT_MOST, last_offset, wanted);
        emit(ATOMG_ADD, x, {address, x, descriptor}, offsetof(kernel_counters, hits)).guard =
            wanted;

        /* Now x is the slot, and y becomes the kernel_hit. */
        emit(VIADD, y, {y, frame::nonce_first});
        if (!rolls)
            emit(IADD3, y_high, {zero, immediate(0)});
        compare(wanted, x, LESS, hit_capacity, wanted);
        compare(wanted, x_high, EQUAL, immediate(0), wanted);
        emit(LDC_64, address, {}, ARGUMENT(hits));
        emit(IMAD_WIDE, address, {x, immediate(sizeof(kernel_hit)), address});
        emit(STG_SYS, {}, {address, y, descriptor}).guard = wanted;
    }
};

} // namespace

std::optional<program> build_program(const variant &shape, const graph &nodes, const schedule &plan)
{
    std::vector<value> prologue = order_prologue(nodes);
    std::optional<allocation> where = allocate_registers(nodes, plan, prologue);
    if (!where)
        return std::nullopt;
    /* The count that the driver is told includes the two that the card keeps for itself. */
    return program{writer(shape, nodes, plan, *where).write(prologue), where->count + 2};
}

} // namespace native
