/* Packs a program into a cubin, which is the ELF file that the driver loads as a module. */
#pragma once

#include "cuda/native/program.h"

namespace native
{

/* Returns a cubin with one kernel, named `entry`, whose only parameter is a kernel_arguments. */
std::string pack_cubin(const std::string &entry, const program &kernel);

} // namespace native
