/* Instructions as the 128 bits that the card reads. */
#pragma once

#include "cuda/native/instruction.h"

#include <vector>

namespace native
{

/* Returns two words for each instruction, the low one first. Throws if an operand does not fit
 * its field. */
std::vector<uint64_t> encode(const std::vector<instruction> &code);

} // namespace native
