/* Does what cuda/kernel/kernel.h asks of a block, in plain C. It stands in for every variant,
 * machine code included; test/kernel and test/gpu test the real ones. */
#include "common/pow/sha256.h"
#include "test/fake_cuda/fake.h"

#include <string.h>

static uint32_t top_word(const struct kernel_row *row, const uint32_t first_words[64])
{
    static const uint32_t initial[8] = SHA256_INITIAL_STATE;
    uint32_t words[64] = {[8] = 0x80000000, [15] = 32 * 8}, state[8];
    memcpy(words, row->midstate, sizeof row->midstate);
    sha256_rounds(words, first_words, 0, 64);
    for (size_t i = 0; i < 8; i++)
        words[i] += row->midstate[i];
    sha256_expand(words);
    memcpy(state, initial, sizeof state);
    sha256_rounds(state, words, 0, 64);
    return __builtin_bswap32(state[7] + initial[7]);
}

static void store_hit(const struct kernel_launch *launch, struct kernel_hit hit)
{
    if (launch->is_blind)
        return;
    hit.nonce ^= launch->is_wrong;
    uint64_t slot = launch->counters->hits++;
    if (slot < launch->arguments->hit_capacity)
        memory_publish(launch->arguments->hits + slot * sizeof hit, hit);
}

bool kernel_run_block(const struct kernel_launch *launch, uint32_t block)
{
    const struct kernel_arguments *arguments = launch->arguments;
    if ((int32_t)(__atomic_load_n(launch->stop, __ATOMIC_RELAXED) - arguments->generation) > 0)
        return false;
    uint64_t nonces = (uint64_t)launch->variant->threads * launch->variant->nonces_per_thread;
    for (uint64_t i = block * nonces; i < (block + 1) * nonces && i < arguments->nonce_count; i++) {
        launch->counters->hashes += arguments->version_count;
        if (launch->is_idle)
            continue;
        uint32_t nonce = arguments->nonce_first + (uint32_t)i;
        uint32_t words[64] = {[3] = __builtin_bswap32(nonce), [4] = 0x80000000, [15] = 80 * 8};
        memcpy(words, arguments->tail, sizeof arguments->tail);
        sha256_expand(words);
        for (uint32_t version = 0; version < arguments->version_count; version++)
            if (top_word(&launch->table->rows[version], words) <= arguments->threshold)
                store_hit(launch, (struct kernel_hit){nonce, version});
    }
    return true;
}
