/* The names of words and functions are those of FIPS 180-4, 6.2.2. */
#include "cuda/native/graph.h"

#include "common/pow/sha256.h"
#include "cuda/kernel/kernel.h"
#include "cuda/kernel/sigma.h"
#include "cuda/native/frame.h"
#include "cuda/native/variants.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>

namespace native
{
namespace
{

constexpr uint32_t round_constants[64] = SHA256_ROUND_CONSTANTS;
constexpr uint32_t initial_state[8] = SHA256_INITIAL_STATE;

/* With one version, the loop expands both message schedules, and CLMAD alone would set its pace. So
 * one small sigma in this many is left to the integer pipe. With many, nothing has time to spare.
 */
constexpr int shifted_sigma_period = 7;

enum truth_table : uint32_t {
    XOR = 0x96,
    AND = 0xc0,
    CHOICE = 0xca,
    MAJORITY = 0xe8,
};

/* Time is counted in rounds. A load comes this many before its words are needed, and a word of the
 * message schedule this many before its round. */
constexpr int load_lead = 3, word_lead = 2;
/* The two hashes have 60 and 61 rounds to do, and the test for a hit gets the time of three. That
 * also cuts the stages at different points of a round, so that CLMAD has work at a turn's ends. */
constexpr double rounds_in_stage = (load_lead + 60 + 61 + 3.0) / stage_count;

using words = std::vector<value>;

class builder
{
  public:
    explicit builder(bool rolls) : rolls_versions(rolls)
    {
    }

    graph build()
    {
        test_for_hit(second_hash(first_hash()));
        return std::move(nodes);
    }

  private:
    bool rolls_versions;
    graph nodes;
    std::map<std::string, value> by_name;
    std::string prefix; /* of names: which hash they belong to */
    double now = 0;
    int small_sigmas = 0;
    value turn = given("turn", frame::turn);

    int stage() const
    {
        return std::min(static_cast<int>(now / rounds_in_stage), stage_count - 1);
    }

    node &add_node(const std::string &name)
    {
        node &added = nodes.emplace_back();
        added.name = name;
        added.producer = by_name[name] = static_cast<value>(nodes.count() - 1);
        added.stage = stage();
        added.start = now / rounds_in_stage - stage();
        return added;
    }

    value given(const std::string &name, operand where)
    {
        if (!by_name.count(name))
            add_node(name).given = where;
        return by_name[name];
    }

    value constant(uint32_t number)
    {
        char name[16];
        snprintf(name, sizeof name, "0x%x", number);
        return given(name, immediate(number));
    }

    bool is_constant(value x) const
    {
        return nodes[x].given.kind == operand::IMMEDIATE;
    }

    bool varies(value x) const
    {
        return x != none && (x == turn || nodes[x].when == scope::LOOP);
    }

    value emit(const std::string &name, operation how, uint32_t detail = 0)
    {
        bool is_in_loop =
            varies(how.sources[0]) || varies(how.sources[1]) || varies(how.sources[2]);
        node &added = add_node(prefix + name);
        added.when = is_in_loop ? scope::LOOP : scope::INVARIANT;
        added.how = how;
        added.detail = detail;
        return added.producer;
    }

    value in_register(value x)
    {
        if (!is_constant(x))
            return x;
        std::string name = "held." + nodes[x].name;
        return by_name.count(prefix + name) ? by_name[prefix + name]
                                            : emit(name, {VIADD, {none, x, none}});
    }

    /* The first term is in a register. */
    value add_in_order(const std::string &name, const words &terms)
    {
        value total = terms[0];
        auto last = static_cast<value>(nodes.size() + terms.size() - 2);
        for (size_t i = 1; i < terms.size(); i++) {
            std::string part = i + 1 < terms.size() ? name + "." + std::to_string(i) : name;
            total = emit(part, {VIADD, {total, terms[i], none}});
            nodes.back().sum = last;
        }
        return total;
    }

    /* Constants are added up here, and the other terms that do not vary before the loop. */
    value sum(const std::string &name, const words &terms)
    {
        uint32_t known = 0;
        words fixed, varying;
        for (value term : terms) {
            if (is_constant(term))
                known += nodes[term].given.number;
            else
                (varies(term) ? varying : fixed).push_back(term);
        }
        if (known || (fixed.empty() && varying.empty()))
            fixed.push_back(constant(known));
        if (varying.empty())
            return add_in_order(name, fixed);
        if (!fixed.empty())
            varying.insert(varying.begin() + 1, add_in_order(name + ".fixed", fixed));
        return add_in_order(name, varying);
    }

    value sigma_by_shifts(const std::string &name, sigma_kind kind, value x)
    {
        auto [first, second, third] = sigma_distances[kind];
        value a = emit(name + ".a", {SHF_R_W, {x, constant(first), x}});
        value b = emit(name + ".b", {SHF_R_W, {x, constant(second), x}});
        value c = emit(name + ".c", {SHF_R, {none, constant(third), x}});
        return emit(name, {LOP3, {a, b, c}}, XOR);
    }

    value sigma(const std::string &name, sigma_kind kind, value x)
    {
        if (!rolls_versions && kind >= SMALL_SIGMA0 && varies(x) &&
            ++small_sigmas % shifted_sigma_period == 0)
            return sigma_by_shifts(name, kind, x);
        /* CLMAD writes both halves of a pair, but needs a zero beside its source. */
        if (nodes[x].how.op == CLMAD)
            x = add_in_order(name + ".copy", {x, constant(0)});
        if (!is_constant(x)) {
            operand polynomial = uniform(frame::first_polynomial + 2 * kind);
            const char *names[] = {"Sigma0", "Sigma1", "sigma0", "sigma1"};
            value product = emit(name, {CLMAD, {x, given(names[kind], polynomial), none}});
            nodes.at(size_t(x)).products.push_back(product);
            return product;
        }
        uint64_t product = 0;
        for (int bit = 0; bit < 32; bit++)
            product ^= nodes[x].given.number >> bit & 1 ? sigma_polynomial(kind) << bit : 0;
        return constant(static_cast<uint32_t>(product >> 32));
    }

    value logic(const std::string &name, truth_table table, value x, value y, value z)
    {
        if (!is_constant(x))
            return emit(name, {LOP3, {x, in_register(y), in_register(z)}}, table);
        uint32_t a = nodes[x].given.number, b = nodes[y].given.number, c = nodes[z].given.number;
        return constant(table == CHOICE ? (a & b) | (~a & c) : (a & b) | (c & (a | b)));
    }

    value swap_bytes(const std::string &name, value x)
    {
        return emit(name, {PRMT, {x, constant(0x0123), none}});
    }

    words arguments(const std::string &name, size_t offset, uint32_t count)
    {
        words loaded;
        for (uint32_t i = 0; i < count; i++)
            loaded.push_back(emit(name + std::to_string(i), {LDC, {none, none, none}},
                                  static_cast<uint32_t>(offset) + 4 * i));
        return loaded;
    }

    /* Returns half of the row of the version that this stage is at. While the stages fill and
     * empty, that version does not exist, so the index is kept within the table. */
    words row(const std::string &name, uint32_t offset)
    {
        if (!rolls_versions)
            return arguments(name, offsetof(kernel_arguments, first_row) + offset, 8);
        static_assert((KERNEL_MAX_VERSIONS & (KERNEL_MAX_VERSIONS - 1)) == 0);
        value index = sum(name + ".turn", {turn, constant(0U - static_cast<uint32_t>(stage()))});
        index =
            emit(name + ".index", {LOP3, {index, constant(KERNEL_MAX_VERSIONS - 1), none}}, AND);
        value at = emit(name + ".row", {IMAD, {index, constant(sizeof(kernel_row)), none}});
        words loaded;
        for (uint32_t first : {0U, 4U}) {
            value load =
                emit(name + std::to_string(first),
                     {LDG_128, {at, given("table", frame::table), none}}, offset + 4 * first);
            loaded.push_back(load);
            for (uint8_t part = 1; part < 4; part++) {
                loaded.push_back(add_node(prefix + name + std::to_string(first + part)).producer);
                nodes.back().when = scope::LOOP;
                nodes.back().producer = load;
                nodes.back().part = part;
            }
        }
        return loaded;
    }

    void expand(words &w)
    {
        size_t i = w.size();
        std::string n = std::to_string(i);
        value low = sigma("s0_" + n, SMALL_SIGMA0, w[i - 15]);
        value high = sigma("s1_" + n, SMALL_SIGMA1, w[i - 2]);
        now += 0.4;
        w.push_back(sum("w" + n, {w[i - 16], w[i - 7], low, high}));
    }

    /* Does round `i` of a hash that ends before round `end`. An a that is computed in the last
     * four rounds reaches no e, so the second hash, which needs only e, has none there. */
    void round(words &state, words &w, size_t i, size_t end, bool needs_a)
    {
        double began = now;
        std::string n = std::to_string(i);
        value a = state[0], e = state[4];
        value big1 = sigma("S1_" + n, BIG_SIGMA1, e);
        value ch = logic("ch" + n, CHOICE, e, state[5], state[6]);
        now += 0.1;
        value big0 = needs_a ? sigma("S0_" + n, BIG_SIGMA0, a) : none;
        value maj = needs_a ? logic("maj" + n, MAJORITY, a, state[1], state[2]) : none;
        now += 0.1;
        if (w.size() < std::min(i + 1 + word_lead, end))
            expand(w);
        now = began + 0.65;
        value t = sum("t" + n, {state[7], w[i], constant(round_constants[i]), ch, big1});
        now += 0.2;
        value new_e = sum("e" + n, {state[3], t});
        value new_a = needs_a ? sum("a" + n, {maj, big0, t}) : none;
        state = {new_a, a, state[1], state[2], new_e, e, state[5], state[6]};
        now = began + 1;
    }

    words padded(words message, uint32_t bytes)
    {
        message.push_back(constant(0x80000000));
        message.resize(15, constant(0));
        message.push_back(constant(8 * bytes));
        return message;
    }

    /* The host has done the header's first block, and rounds 0 to 3 of the second for a nonce of
     * 0. The nonce enters round 3 as a plain term, so it is added to that round's a and e. */
    words first_hash()
    {
        prefix = "h1.";
        value nonce = given("first_nonce", frame::first_nonce);
        if (!rolls_versions)
            nonce = emit("nonce", {IMAD, {turn, constant(warp_size), nonce}});
        words w = arguments("w", offsetof(kernel_arguments, tail), 3);
        w.push_back(swap_bytes("w3", nonce));
        w = padded(w, 80);

        words state = row("state", offsetof(kernel_row, state)), midstate;
        now = load_lead - 0.5;
        state[0] = sum("a3", {state[0], w[3]});
        state[4] = sum("e3", {state[4], w[3]});
        now = load_lead;
        for (size_t i = 4; i < 64; i++) {
            if (i == 60 - load_lead)
                midstate = row("midstate", offsetof(kernel_row, midstate));
            round(state, w, i, 64, true);
        }
        prefix = "h2.";
        for (size_t i = 0; i < 8; i++)
            state[i] = sum("w" + std::to_string(i), {state[i], midstate[i]});
        return state;
    }

    /* Returns the top 32 bits of the block hash. Round 60's e is round 63's h. */
    value second_hash(const words &digest)
    {
        words w = padded(digest, 32), state;
        for (uint32_t word : initial_state)
            state.push_back(constant(word));
        for (size_t i = 0; i <= 60; i++)
            round(state, w, i, 61, i <= 56);
        return swap_bytes("top", sum("last", {state[4], constant(initial_state[7])}));
    }

    value emit_flag(const std::string &name, flag number, operation how, uint32_t detail = 0)
    {
        now += 0.5;
        value id = emit(name, how, detail);
        nodes.back().is_flag = true;
        nodes.back().given = reg(number);
        return id;
    }

    void test_for_hit(value top)
    {
        prefix = "";
        value threshold = given("threshold", frame::threshold);
        value misses = emit_flag("misses", frame::misses, {ISETP, {top, threshold, none}}, GREATER);
        value all_miss = emit_flag("all_miss", frame::all_miss, {VOTE_ALL, {misses, none, none}});
        now = stage_count * rounds_in_stage;
        emit("next_turn", {BRA, {all_miss, none, none}});
    }
};

} // namespace

variant find_variant(const std::string &name)
{
#define DESCRIBE(name, threads, nonces, fewest, most) {#name, threads, nonces, most},
    const std::vector<variant> variants = {NATIVE_VARIANTS(DESCRIBE)};
    for (const variant &each : variants)
        if (each.name == name)
            return each;
    throw std::runtime_error("cuda/native/variants.h lists no variant named " + name);
}

graph build_graph(const variant &shape)
{
    return builder(shape.max_versions > 1).build();
}

} // namespace native
