/* Instructions as text. */
#pragma once

#include "cuda/native/instruction.h"

#include <string>

namespace native
{

/* Returns the instruction as NVIDIA's disassembler writes it, but with every number in unsigned
 * hexadecimal and without the aliases of IMAD. */
std::string describe(const instruction &in);

} // namespace native
