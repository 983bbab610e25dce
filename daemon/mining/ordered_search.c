#include "daemon/mining/ordered_search.h"

#include "common/bytes.h"
#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A work is a multiple of this where it can be, so that a GPU's blocks are full. */
    NONCE_GRAIN = 1024,
    /* The work that holds the answer has to run to its end. So that this wastes little, the hashes
     * that a hit takes on average are cut into at least so many works. */
    WORKS_PER_HIT = 4,
};

static uint32_t time_of(const uint8_t header[HEADER_SIZE])
{
    return bytes_load_le32(header + HEADER_TIME);
}

static uint64_t position_of(const struct ordered_search *search, uint32_t time, uint32_t nonce)
{
    return (time - time_of(search->first)) * WORK_NONCES + nonce;
}

static void header_at(const struct ordered_search *search, uint64_t position,
                      uint8_t out[HEADER_SIZE])
{
    memcpy(out, search->first, HEADER_SIZE);
    bytes_store_le32(out + HEADER_TIME, time_of(out) + (uint32_t)(position / WORK_NONCES));
    bytes_store_le32(out + HEADER_NONCE, (uint32_t)position);
}

bool ordered_search_begin(struct ordered_search *search, const uint8_t first[HEADER_SIZE],
                          bool rolls_time, struct error *error)
{
    *search = (struct ordered_search){.next = bytes_load_le32(first + HEADER_NONCE)};
    memcpy(search->first, first, HEADER_SIZE);
    uint64_t last = position_of(search, rolls_time ? UINT32_MAX : time_of(first), UINT32_MAX);
    search->end = last + (last < UINT64_MAX);
    return target_from_bits(&search->target, bytes_load_le32(first + HEADER_BITS), error);
}

double ordered_search_expected_hashes(const struct ordered_search *search)
{
    return target_difficulty(search->target.bytes) * TARGET_HASHES_PER_DIFFICULTY;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

bool ordered_search_cut(struct ordered_search *search, double hashes, struct work *work)
{
    if (search->next >= search->end)
        return false;
    *work = (struct work){.version_count = 1,
                          .nonce_first = (uint32_t)search->next,
                          .threshold = target_top_word(search->target.bytes)};
    header_at(search, search->next, work->header);
    hashes = fmin(hashes, ordered_search_expected_hashes(search) / WORKS_PER_HIT);
    double wanted = fmax(ceil(hashes / NONCE_GRAIN), 1) * NONCE_GRAIN;
    work->nonce_count = least((uint64_t)fmin(wanted, (double)(WORK_NONCES - work->nonce_first)),
                              search->end - search->next);

    search->pending =
        memory_resize(search->pending, (search->pending_count + 1) * sizeof *search->pending);
    search->pending[search->pending_count++] = search->next;
    search->next += work->nonce_count;
    return true;
}

void ordered_search_add_hit(struct ordered_search *search, const uint8_t header[HEADER_SIZE])
{
    search->has_hit = true;
    search->end = least(
        search->end, position_of(search, time_of(header), bytes_load_le32(header + HEADER_NONCE)));
}

void ordered_search_end_work(struct ordered_search *search, const struct work *work,
                             bool is_complete)
{
    uint64_t position = position_of(search, time_of(work->header), work->nonce_first);
    size_t i = 0;
    while (search->pending[i] != position)
        i++;
    search->pending[i] = search->pending[--search->pending_count];
    if (!is_complete)
        search->next = least(search->next, position);
}

/* Returns the position before which every header has been tried and has failed. */
static uint64_t frontier(const struct ordered_search *search)
{
    uint64_t position = least(search->next, search->end);
    for (size_t i = 0; i < search->pending_count; i++)
        position = least(position, search->pending[i]);
    return position;
}

bool ordered_search_is_over(const struct ordered_search *search)
{
    return frontier(search) == search->end;
}

void ordered_search_header(const struct ordered_search *search, uint8_t out[HEADER_SIZE])
{
    header_at(search, frontier(search), out);
}

void ordered_search_free(struct ordered_search *search)
{
    free(search->pending);
}
