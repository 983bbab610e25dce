#include "cuda/kernel/kernel.h"

#include "common/bytes.h"
#include "common/pow/sha256.h"
#include "cuda/kernel/variants.h"
#include "cuda/native/variants.h"

#include <string.h>

#define DESCRIBE(variant, ...) {#variant, "search_" #variant, __VA_ARGS__},
#define DESCRIBE_PTX(variant)                                                                      \
    DESCRIBE(variant, variant::carryless_sigmas ? KERNEL_CARRYLESS : KERNEL_PORTABLE,              \
             variant::threads, variant::nonces_per_thread, variant::min_versions,                  \
             variant::max_versions)
#define DESCRIBE_NATIVE(variant, ...) DESCRIBE(variant, KERNEL_MACHINE_CODE, __VA_ARGS__)
const kernel_variant kernel_variants[] = {KERNEL_VARIANTS(DESCRIBE_PTX)
                                              NATIVE_VARIANTS(DESCRIBE_NATIVE)};
const size_t kernel_variant_count = sizeof kernel_variants / sizeof kernel_variants[0];
static_assert(kernel_variant_count <= KERNEL_MAX_VARIANTS);

/* The driver reads a cubin's headers in place, so each image is aligned for them. */
#define IMAGE(number, path, ...)                                                                   \
    asm(".pushsection .rodata\n.balign 8\nkernel_start_" #number ":\n.incbin \"" path "\"\n"       \
        "kernel_end_" #number ":\n.byte 0\n.popsection");                                          \
    extern "C" const unsigned char kernel_start_##number[], kernel_end_##number[];
#include "images.inc"
#undef IMAGE

#define IMAGE(number, path, variant, ...)                                                          \
    {#variant, kernel_start_##number, kernel_end_##number, __VA_ARGS__},
const kernel_image kernel_images[] = {
#include "images.inc"
};
const size_t kernel_image_count = sizeof kernel_images / sizeof kernel_images[0];

const kernel_image *kernel_find_image(const kernel_variant *variant, uint32_t major, uint32_t minor,
                                      uint32_t cuda_version)
{
    uint32_t card = 10 * major + minor;
    for (const kernel_image &image : kernel_images)
        if (strcmp(image.variant, variant->name) == 0 && card >= image.oldest_card &&
            card <= image.newest_card && cuda_version >= image.oldest_driver)
            return &image;
    return nullptr;
}

void kernel_prepare(kernel_arguments *arguments, kernel_table *table, const uint8_t header[80],
                    const uint32_t *versions, size_t version_count)
{
    uint32_t words[4] = {};
    for (size_t i = 0; i < 3; i++)
        words[i] = arguments->tail[i] = bytes_load_be32(header + 64 + 4 * i);
    for (size_t i = 0; i < version_count; i++) {
        kernel_row &row = table->rows[i];
        sha256_midstate(row.midstate, header, versions[i]);
        memcpy(row.state, row.midstate, sizeof row.state);
        sha256_rounds(row.state, words, 0, 4);
    }
    arguments->version_count = static_cast<uint32_t>(version_count);
    arguments->one = 1;
    arguments->first_row = table->rows[0];
    for (int i = 0; i < 32; i++)
        arguments->powers[i] = 1U << i;
}

uint32_t kernel_grid(const kernel_variant *variant, uint64_t nonce_count)
{
    uint64_t block_nonces = uint64_t{variant->threads} * variant->nonces_per_thread;
    return static_cast<uint32_t>((nonce_count + block_nonces - 1) / block_nonces);
}
