/* SHA-256d as a graph of operations, from the nonce to the test for a hit.
 *
 * The graph is the body of a loop whose turns take a thread's versions or, where there is only
 * one version, its nonces. What does not change from turn to turn is marked, and is computed
 * before the loop. One hash alone is a chain that keeps a warp waiting, so it is cut into stages:
 * a turn does the first stage of one hash beside the later stages of the hashes before it. */
#pragma once

#include "cuda/native/instruction.h"

#include <string>
#include <vector>

namespace native
{

/* A round takes 22 clocks from end to end, and a turn has 1,100 instructions to issue. With two
 * stages, a turn would be 61 rounds long, and would wait for them. */
constexpr int stage_count = 3;

struct variant {
    std::string name;
    uint32_t threads, nonces_per_thread, max_versions;

    std::string entry() const
    {
        return "search_" + name;
    }
};

/* Returns the line of variants.h that has this name, or throws. */
variant find_variant(const std::string &name);

/* An index into the graph. */
using value = int16_t;
constexpr value none = -1;

enum class scope : uint8_t {
    GIVEN,     /* an immediate, or a register that the frame has filled */
    INVARIANT, /* is computed before the loop */
    LOOP,      /* is computed in each turn */
};

/* How a value is computed. The search changes this, within what leaves the hash the same. */
struct operation {
    opcode op = NOP; /* NOP for a value that takes no instruction */
    std::array<value, 3> sources = {none, none, none};
};

struct node {
    std::string name;
    scope when = scope::GIVEN;
    operation how;
    uint32_t detail = 0; /* as in `instruction` */
    operand given = {};  /* where a GIVEN value is; for a flag, its number */
    bool is_flag = false;

    /* The node whose instruction writes this value, and which of its registers. They differ from
     * the node itself and 0 only for the words of a load. */
    value producer = none;
    uint8_t part = 0;

    /* A sum of n terms is n - 1 additions, all of which name the last of them here. */
    value sum = none;

    /* These are the CLMADs that read this value. */
    std::vector<value> products;

    int stage = 0;
    double start = 0; /* how far into the turn its first place is, from 0 to 1 */
};

/* Sources come before their readers, and the last node is the branch that ends a turn. */
struct graph : std::vector<node> {
    const node &operator[](value id) const
    {
        return data()[id];
    }

    value count() const
    {
        return static_cast<value>(size());
    }
};

graph build_graph(const variant &shape);

} // namespace native
