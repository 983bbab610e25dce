/* The registers that the code around the loop (program.cpp) shares with the hash (graph.cpp). */
#pragma once

#include "cuda/native/instruction.h"

namespace native::frame
{

/* The driver puts the descriptor of memory and the kernel's parameter here in constant memory. */
constexpr uint32_t descriptor_address = 0x208, parameter_address = 0x210;

/* The loop's turn, counted from 0, and the thread's first nonce. */
constexpr operand turn = reg(0), first_nonce = reg(1);
/* The registers from this one up are the hash's. */
constexpr uint32_t first_free_register = 12;

/* These pairs hold kernel_arguments' table, and nonce_first with threshold. */
constexpr operand table = uniform(6), nonce_first = uniform(8), threshold = uniform(9);
/* Four pairs from this one up hold the polynomials of cuda/kernel/sigma.h. */
constexpr uint32_t first_polynomial = 16;

/* The thread's hash of this turn is no hit; and no thread's in the warp is. */
constexpr flag misses = 0, all_miss = 1;

} // namespace native::frame
