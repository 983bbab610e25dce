/* Any file is refused, or gives totals that can be added to, stored and read back unchanged. */
#include "test/fuzz/fuzz.h"

#include "daemon/blocks/totals/lifetime.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct lifetime read, sum = {0}, again;
    struct error error;
    if (lifetime_decode(&read, (const char *)data, size, &error) != LIFETIME_DECODED)
        return 0;
    lifetime_add(&sum, &read);
    lifetime_add(&sum, &read);
    char *text = lifetime_encode(&sum);
    if (lifetime_decode(&again, text, strlen(text), &error) != LIFETIME_DECODED ||
        again.seconds != sum.seconds || again.hashes != sum.hashes ||
        again.accepted != sum.accepted || again.rejected != sum.rejected ||
        again.stale != sum.stale || again.blocks != sum.blocks ||
        again.best_share != sum.best_share)
        abort();
    free(text);
    return 0;
}
