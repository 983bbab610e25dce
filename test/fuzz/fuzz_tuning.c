/* Any tuning result is refused whole, or gives each variant a usable rate or none. */
#include "common/memory.h"
#include "cuda/tuning/cache.h"
#include "test/fuzz/fuzz.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(memory_new(size + 1), data, size);
    struct tuning_rates rates;
    bool is_read = tuning_cache_decode(&rates, text);
    for (size_t i = 0; i < KERNEL_MAX_VARIANTS; i++)
        if (rates.of[i] != 0 && !(is_read && isfinite(rates.of[i]) && rates.of[i] >= 1))
            abort();
    free(text);
    return 0;
}
