/* The kernel's cases on its host build. test/gpu/test_kernel_card.c runs them on a real card. */

#include "test/harness/unit.h"
#include "test/kernel/cases.h"
#include "test/kernel/host.h"

void trial_run(struct trial *trial)
{
    trial_place(trial, (uintptr_t)trial);
    uint32_t grid = kernel_grid(trial->variant, trial->arguments.nonce_count);
    for (uint32_t block = 0; block < grid; block++)
        host_run_block(trial->variant, &trial->arguments, block);
}

int main(void)
{
    int failed = 0;
    for (size_t i = 0; i < kernel_variant_count; i++)
        if (kernel_variants[i].kind != KERNEL_MACHINE_CODE)
            failed += run_kernel_cases(&kernel_variants[i]);
    return failed != 0;
}
