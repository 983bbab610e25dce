#include "daemon/blocks/block_list.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

void block_list_insert(struct block_list *list, size_t index, struct found_block *block)
{
    list->blocks = memory_resize(list->blocks, (list->count + 1) * sizeof(void *));
    memmove(list->blocks + index + 1, list->blocks + index, (list->count - index) * sizeof(void *));
    list->blocks[index] = block;
    list->count++;
}

struct found_block *block_list_find(const struct block_list *list, const uint8_t hash[HASH_SIZE])
{
    for (size_t i = list->count; i--;)
        if (memcmp(list->blocks[i]->share.hash, hash, HASH_SIZE) == 0)
            return list->blocks[i];
    return NULL;
}

struct latest_confirmed {
    const struct found_block *blocks[BLOCK_LIST_SOURCES];
    size_t count;
};

/* Offer it the confirmed blocks from the newest down. */
static bool is_latest_confirmed(struct latest_confirmed *latest, const struct found_block *block)
{
    for (size_t i = 0; i < latest->count; i++)
        if (found_block_shares_tip(latest->blocks[i], block))
            return false;
    if (latest->count == BLOCK_LIST_SOURCES)
        return false;
    latest->blocks[latest->count++] = block;
    return true;
}

/* `newer` is the count of blocks in memory after this one. */
static bool is_unsettled(const struct found_block *block, size_t newer, double unix_time)
{
    bool is_followed = block->state == BLOCK_ACCEPTED && *block->identity.genesis;
    bool awaits_verdict = block->state == BLOCK_FOUND || block->state == BLOCK_SUBMITTED ||
                          found_block_is_waiting(block);
    if (awaits_verdict || block->unsaved || block->is_recalled)
        return true;
    if (is_followed || found_block_is_recent_fault(block, unix_time))
        return newer < BLOCK_LIST_FOLLOWED;
    return newer < (block->state == BLOCK_CONFIRMED ? BLOCK_LIST_SHOWN : BLOCK_LIST_RECENT);
}

void block_list_trim(struct block_list *list, double unix_time)
{
    struct latest_confirmed latest = {0};
    size_t kept = 0;
    for (size_t i = list->count; i--;) {
        struct found_block *block = list->blocks[i];
        if (!block->has_bytes || (block->bytes == BYTES_SAVED && !found_block_is_waiting(block))) {
            free(block->data);
            block->data = NULL;
        }
        if ((block->state == BLOCK_CONFIRMED && is_latest_confirmed(&latest, block)) ||
            is_unsettled(block, kept, unix_time))
            list->blocks[list->count - ++kept] = block;
        else
            found_block_free(block);
    }
    if (kept < list->count)
        memmove(list->blocks, list->blocks + list->count - kept, kept * sizeof(void *));
    list->count = kept;
}

void block_list_free(struct block_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        found_block_free(list->blocks[i]);
    free(list->blocks);
    *list = (struct block_list){0};
}
