/* The first GPU, for the two commands that time machine code on it. */
#pragma once

#include "cuda/kernel/kernel.h"

#include <string>

extern "C" {
#include "cuda/nvidia/driver.h"
}

namespace native
{

/* All that a launch may read or write. */
struct launch_memory {
    kernel_table table;
    kernel_counters counters;
    uint32_t stop;
    kernel_hit hits[64];
};

/* Each member throws if the driver fails. Nothing is released before the process ends. */
class gpu
{
  public:
    gpu();

    CUfunction load(const std::string &cubin, const std::string &entry);

    /* Runs a kernel on a copy of `memory`, which it then copies back. It fills in the addresses
     * among the arguments. Returns the seconds that all this took. */
    double run(CUfunction kernel, uint32_t blocks, uint32_t threads, kernel_arguments arguments,
               launch_memory &memory);

  private:
    struct driver cuda = {};
    CUdeviceptr address = 0;
};

} // namespace native
