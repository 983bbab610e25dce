#include "cuda/native/gpu.h"

#include <chrono>
#include <stdexcept>

#define CALL(...)                                                                                  \
    do {                                                                                           \
        struct error error = {};                                                                   \
        if (!DRIVER_CALL(&cuda, &error, __VA_ARGS__))                                              \
            throw std::runtime_error(error.message);                                               \
    } while (0)

namespace native
{

gpu::gpu()
{
    struct error failure = {};
    if (!driver_open(&cuda, &failure))
        throw std::runtime_error(failure.message);
    CUdevice device = 0;
    CUcontext context = nullptr;
    CALL(cuDeviceGet, &device, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, device);
    CALL(cuCtxSetCurrent, context);
    CALL(cuMemAlloc, &address, sizeof(launch_memory));
}

CUfunction gpu::load(const std::string &cubin, const std::string &entry)
{
    CUmodule loaded = nullptr;
    CUfunction kernel = nullptr;
    CALL(cuModuleLoadDataEx, &loaded, cubin.data(), 0, nullptr, nullptr);
    CALL(cuModuleGetFunction, &kernel, loaded, entry.c_str());
    return kernel;
}

double gpu::run(CUfunction kernel, uint32_t blocks, uint32_t threads, kernel_arguments arguments,
                launch_memory &memory)
{
    arguments.table = address + offsetof(launch_memory, table);
    arguments.counters = address + offsetof(launch_memory, counters);
    arguments.hits = address + offsetof(launch_memory, hits);
    arguments.stop = address + offsetof(launch_memory, stop);
    void *parameters[] = {&arguments};

    auto began = std::chrono::steady_clock::now();
    CALL(cuMemcpyHtoDAsync, address, &memory, sizeof memory, nullptr);
    CALL(cuLaunchKernel, kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, parameters, nullptr);
    CALL(cuMemcpyDtoHAsync, &memory, address, sizeof memory, nullptr);
    CALL(cuStreamSynchronize, nullptr);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

} // namespace native
