/* Devices, the context and modules. */
#include "test/fake_cuda/fake.h"

#include <elf.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Only the portable variants serve it, so that only the tests that ask for others get any. */
enum {
    DEFAULT_MAJOR = 7
};

static bool is_started;
static struct CUctx_st {
    int gpu;
    unsigned flags;
    _Atomic CUresult sticky;
} primary;
static _Thread_local CUcontext current;

CUresult context_state(void)
{
    return current ? current->sticky : CUDA_ERROR_INVALID_CONTEXT;
}

int context_gpu(void)
{
    return primary.gpu;
}

CUresult context_poison(CUresult error)
{
    primary.sticky = error;
    return error;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = rig_number(0, "cuda_version", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED" : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return cuGetErrorName(error, pStr);
}

CUresult cuInit(unsigned Flags)
{
    (void)!nice(10); /* its hashing must not starve the daemon and the test's pool */
    CUresult result = (CUresult)rig_number(0, "init_error", rig_size() ? 0 : CUDA_ERROR_NO_DEVICE);
    is_started = result == CUDA_SUCCESS;
    return Flags ? CUDA_ERROR_INVALID_VALUE : result;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = rig_size();
    return is_started ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = rig_size() - 1 - ordinal;
    return ordinal >= 0 && *device >= 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    const char *given = rig_text(dev, "name");
    snprintf(name, (size_t)len, "%s", *given ? given : "Fake GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    memset(uuid->bytes, dev, sizeof uuid->bytes);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    const struct {
        CUdevice_attribute name;
        int value;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, rig_number(dev, "major", DEFAULT_MAJOR)},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, rig_number(dev, "max_grid", INT32_MAX)},
        {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 0},
        {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, rig_number(dev, "compute_mode", 0)},
        {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 0},
        {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, dev + 1},
        {CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 0},
    };
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++) {
        if (attributes[i].name == attrib) {
            *pi = attributes[i].value;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags)
{
    primary.gpu = dev;
    primary.flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    *pctx = &primary;
    /* The real driver would go on, and spin a core. */
    return dev == primary.gpu && primary.flags & CU_CTX_SCHED_BLOCKING_SYNC
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    current = ctx;
    return CUDA_SUCCESS;
}

static void write_log(unsigned count, const CUjit_option *options, void **values, const char *text)
{
    char *buffer = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
            buffer = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            size = (size_t)values[i];
    }
    /* To the brim, with no NUL after it. */
    for (size_t i = 0; buffer && *text && i < size; i++)
        buffer[i] = text[i % strlen(text)];
}

/* Judges an image by its own text or header, as the driver does. */
static CUresult check_image(const char *image)
{
    int major = rig_number(primary.gpu, "major", DEFAULT_MAJOR);
    int cuda_version = rig_number(0, "cuda_version", CUDA_VERSION);
    if (memcmp(image, ELFMAG, SELFMAG) != 0) {
        if (strstr(image, "\n.version 9.3\n") && cuda_version < 13030)
            return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
        return strstr(image, "\n.target sm_80\n") && major < 8 ? CUDA_ERROR_INVALID_PTX
                                                               : CUDA_SUCCESS;
    }
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    bool is_of_cuda_13 = header->e_ident[EI_ABIVERSION] >= 8;
    if (is_of_cuda_13 && cuda_version < 13000)
        return CUDA_ERROR_INVALID_IMAGE;
    int target = (uint8_t)(header->e_flags >> (is_of_cuda_13 ? 8 : 0));
    return target == 10 * major ? CUDA_SUCCESS : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/* It compares only as far as they agree, since `bytes` may be a shorter image. */
static bool is_same(const struct kernel_image *image, const unsigned char *bytes)
{
    const unsigned char *at = image->start;
    while (at < image->end && *at == *bytes++)
        at++;
    return at == image->end;
}

/* A module is this library's own copy of its image, and its function is the variant. */
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues)
{
    NEED_CONTEXT();
    write_log(numOptions, options, optionValues, rig_text(primary.gpu, "jit_log"));
    for (size_t i = 0; i < kernel_image_count; i++) {
        if (!is_same(&kernel_images[i], image))
            continue;
        *module = (CUmodule)&kernel_images[i];
        CUresult result = check_image(image);
        return !result && rig_names_variant(primary.gpu, "faulty", kernel_images[i].variant)
                   ? (CUresult)rig_number(primary.gpu, "jit_error", 0)
                   : result;
    }
    return CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    NEED_CONTEXT();
    const struct kernel_image *image = (const struct kernel_image *)hmod;
    for (size_t i = 0; i < kernel_variant_count; i++)
        if (strcmp(kernel_variants[i].name, image->variant) == 0)
            *hfunc = (CUfunction)&kernel_variants[i];
    return memmem(image->start, (size_t)(image->end - image->start), name, strlen(name))
               ? CUDA_SUCCESS
               : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    NEED_CONTEXT();
    *pi = rig_number(primary.gpu, "max_threads",
                     (int)((const struct kernel_variant *)hfunc)->threads);
    return attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? CUDA_SUCCESS
                                                             : CUDA_ERROR_INVALID_VALUE;
}
