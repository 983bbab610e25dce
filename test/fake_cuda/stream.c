/* Streams. What is queued on one is carried out only when somebody waits for it. The exception is a
 * lone word sent on an idle stream, which arrives at once: that is how launches are stopped. */
#include "test/fake_cuda/fake.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STREAM_DEPTH = 16,
    IDLE_BLOCK_MICROSECONDS = 3000,
};

struct operation {
    void *to; /* a copy, or else a launch */
    const void *from;
    size_t size;
    const struct kernel_variant *variant;
    struct kernel_arguments arguments;
    unsigned grid;
};

struct CUstream_st {
    struct operation queue[STREAM_DEPTH];
    _Atomic size_t queued, done;
};

struct CUevent_st {
    CUstream stream;
    size_t position;
};

static CUresult enqueue(CUstream stream, const struct operation *operation)
{
    if (!stream || stream->queued - stream->done == STREAM_DEPTH)
        return CUDA_ERROR_INVALID_HANDLE;
    stream->queue[stream->queued % STREAM_DEPTH] = *operation;
    stream->queued++;
    return CUDA_SUCCESS;
}

static bool has_fault(const struct kernel_variant *variant, const char *fault)
{
    return strcmp(rig_text(context_gpu(), "fault"), fault) == 0 &&
           rig_names_variant(context_gpu(), "faulty", variant->name);
}

/* Microseconds a block, for the variants that "slow" names, except the one whose name is "fast". */
static int block_delay(const struct kernel_variant *variant)
{
    return rig_names_variant(context_gpu(), "slow", variant->name) &&
                   strcmp(rig_text(context_gpu(), "fast"), variant->name) != 0
               ? rig_number(context_gpu(), "delay", 0)
               : 0;
}

static CUresult run_kernel(const struct operation *operation)
{
    const struct kernel_variant *variant = operation->variant;
    while (has_fault(variant, "hang"))
        pause();
    if (has_fault(variant, "crash")) {
        signal(SIGSEGV, SIG_DFL); /* or a sanitizer would report it, and exit in its own way */
        raise(SIGSEGV);
    }
    if (has_fault(variant, "error"))
        return context_poison(CUDA_ERROR_LAUNCH_FAILED);

    const struct kernel_arguments *arguments = &operation->arguments;
    struct kernel_launch launch = {
        .variant = variant,
        .arguments = arguments,
        .table = memory_resolve(arguments->table, sizeof *launch.table),
        .stop = memory_resolve(arguments->stop, sizeof *launch.stop),
        .counters = memory_resolve(arguments->counters, sizeof *launch.counters),
        .is_blind = has_fault(variant, "blind"),
        .is_wrong = has_fault(variant, "wrong"),
        /* Where a test sets the variants' speeds, the machine's load must not. Only the header that
         * tuning times has no target. */
        .is_idle = *rig_text(context_gpu(), "slow") && !arguments->tail[2],
    };
    if (!launch.table || !launch.stop || !launch.counters || arguments->table % 16 ||
        !memory_resolve(arguments->hits, arguments->hit_capacity * sizeof(struct kernel_hit)))
        return context_poison(CUDA_ERROR_ILLEGAL_ADDRESS);

    int delay = block_delay(variant) + (launch.is_idle ? IDLE_BLOCK_MICROSECONDS : 0);
    for (unsigned block = 0; block < operation->grid && kernel_run_block(&launch, block); block++)
        usleep((useconds_t)delay);
    if (has_fault(variant, "overflow"))
        launch.counters->hits = UINT32_MAX;
    while (has_fault(variant, "endless"))
        pause();
    return CUDA_SUCCESS;
}

static CUresult run_until(CUstream stream, size_t position)
{
    for (; stream->done < position && context_state() == CUDA_SUCCESS; stream->done++) {
        const struct operation *operation = &stream->queue[stream->done % STREAM_DEPTH];
        if (operation->to)
            memcpy(operation->to, operation->from, operation->size);
        else
            run_kernel(operation);
    }
    return context_state();
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    NEED_CONTEXT();
    *phStream = calloc(1, sizeof **phStream);
    return Flags == CU_STREAM_NON_BLOCKING ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    return run_until(hStream, hStream->queued);
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    NEED_CONTEXT();
    *phEvent = calloc(1, sizeof **phEvent);
    /* The real driver would go on, and spin a core. */
    return Flags & CU_EVENT_BLOCKING_SYNC ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    NEED_CONTEXT();
    *hEvent = (struct CUevent_st){hStream, hStream->queued};
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    return hEvent->stream ? run_until(hEvent->stream, hEvent->position) : context_state();
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    NEED_CONTEXT();
    void *to = memory_resolve(dstDevice, ByteCount);
    if (!to || !hStream || !memory_is_pinned(srcHost, ByteCount))
        return CUDA_ERROR_INVALID_VALUE;
    if (ByteCount != sizeof(uint32_t) || hStream->done != hStream->queued)
        return enqueue(hStream, &(struct operation){.to = to, .from = srcHost, .size = ByteCount});
    __atomic_store_n((uint32_t *)to, *(const uint32_t *)srcHost, __ATOMIC_RELAXED);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    NEED_CONTEXT();
    const void *from = memory_resolve(srcDevice, ByteCount);
    if (!from || !memory_is_pinned(dstHost, ByteCount))
        return CUDA_ERROR_INVALID_VALUE;
    return enqueue(hStream, &(struct operation){.to = dstHost, .from = from, .size = ByteCount});
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    NEED_CONTEXT();
    struct operation launch = {.variant = (const struct kernel_variant *)f, .grid = gridDimX};
    if (gridDimX < 1 || gridDimX > (unsigned)rig_number(context_gpu(), "max_grid", INT32_MAX) ||
        blockDimX != launch.variant->threads || gridDimY * gridDimZ * blockDimY * blockDimZ != 1 ||
        sharedMemBytes || extra)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(&launch.arguments, kernelParams[0], sizeof launch.arguments);
    if (launch.arguments.version_count > launch.variant->max_versions)
        return CUDA_ERROR_INVALID_VALUE;
    return enqueue(hStream, &launch);
}
