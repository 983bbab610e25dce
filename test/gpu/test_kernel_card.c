/* The kernel's cases on a real card, whose UUID is the argument. */
#include "cuda/card.h"
#include "test/harness/unit.h"
#include "test/kernel/cases.h"

static struct card card;
static struct card_kernel kernel;
static CUdeviceptr memory;

#define CALL(...)                                                                                  \
    do {                                                                                           \
        struct error error;                                                                        \
        if (!DRIVER_CALL(&card.driver, &error, __VA_ARGS__))                                       \
            fail_msg("%s", error.message);                                                         \
    } while (0)

void trial_run(struct trial *trial)
{
    CUstream stream = card.stop_stream;
    trial_place(trial, memory);
    void *parameters[] = {&trial->arguments};
    CALL(cuMemcpyHtoDAsync, memory, trial, sizeof *trial, stream);
    CALL(cuLaunchKernel, kernel.function, kernel_grid(trial->variant, trial->arguments.nonce_count),
         1, 1, trial->variant->threads, 1, 1, 0, stream, parameters, NULL);
    CALL(cuMemcpyDtoHAsync, trial, memory, sizeof *trial, stream);
    CALL(cuStreamSynchronize, stream);
}

int main(int argc, char **argv)
{
    struct error error = {"usage: test_kernel_card UUID"};
    bool is_ready = argc == 2 && card_open(&card, argv[1], &error) &&
                    DRIVER_CALL(&card.driver, &error, cuMemAlloc, &memory, sizeof(struct trial));
    int failed = 0;
    for (size_t i = 0; is_ready && i < kernel_variant_count; i++) {
        const struct kernel_variant *variant = &kernel_variants[i];
        if (!card_image(&card, variant))
            continue;
        kernel.variant = variant;
        is_ready = card_load(&card, &kernel, &error);
        failed += is_ready ? run_kernel_cases(variant) : 0;
    }
    if (!is_ready)
        fprintf(stderr, "%s\n", error.message);
    return !is_ready || failed;
}
