#include "daemon/blocks/found_block.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *block_state_name(enum block_state state)
{
    static const char *const names[BLOCK_STATES] = {
        [BLOCK_FOUND] = "found",       [BLOCK_SUBMITTED] = "submitted",
        [BLOCK_ACCEPTED] = "accepted", [BLOCK_CONFIRMED] = "confirmed",
        [BLOCK_ORPHANED] = "orphaned", [BLOCK_REJECTED] = "rejected",
        [BLOCK_STALE] = "stale",       [BLOCK_UNANSWERED] = "unanswered",
    };
    return names[state];
}

enum block_state block_state_named(const char *name)
{
    enum block_state state = 0;
    while (state < BLOCK_STATES && strcmp(block_state_name(state), name) != 0)
        state++;
    return state;
}

bool block_state_is_good(enum block_state state)
{
    return state == BLOCK_ACCEPTED || state == BLOCK_CONFIRMED;
}

bool block_state_is_lost(enum block_state state)
{
    return state == BLOCK_REJECTED || state == BLOCK_ORPHANED;
}

bool block_state_lacks_verdict(enum block_state state)
{
    return state == BLOCK_FOUND || state == BLOCK_SUBMITTED || state == BLOCK_UNANSWERED;
}

bool found_block_is_waiting(const struct found_block *block)
{
    return block->has_bytes && block_state_lacks_verdict(block->state);
}

bool found_block_is_recent_fault(const struct found_block *block, double unix_time)
{
    return block->is_fault && unix_time - block->changed < BLOCK_FAULT_TIME;
}

bool found_block_shares_tip(const struct found_block *a, const struct found_block *b)
{
    return strcmp(a->source, b->source) == 0 &&
           strcmp(a->identity.genesis, b->identity.genesis) == 0;
}

struct chain_amount found_block_reward(const struct found_block *block)
{
    return block->reward ? chain_amount(&block->identity, block->reward)
                         : (struct chain_amount){""};
}

static json_t *count_or_null(uint64_t count)
{
    return count ? json_integer((json_int_t)count) : json_null();
}

json_t *found_block_json(const struct found_block *block)
{
    const struct chain *chain = block->identity.chain;
    char hash[HEX_SIZE(HASH_SIZE)];
    json_t *coins = block->reward && *chain->coin
                        ? json_real((double)block->reward / pow(10, chain->decimals))
                        : json_null();
    return json_pack(
        "{sf so ss so so ss ss ss ss ss ss ss so ss sb}", "time", round(block->time * 1000) / 1000,
        "height", count_or_null(block->height), "hash", hex_encode_hash(hash, block->share.hash),
        "reward", coins, "reward_units", count_or_null(block->reward), "reward_text",
        found_block_reward(block).text, "coin", chain->coin, "chain", chain->name, "network",
        block->identity.network, "source", block->source, "device", block->share.device, "state",
        block_state_name(block->state), "confirmations", count_or_null(block->confirmations),
        "reason", block->reason, "waiting", found_block_is_waiting(block));
}

struct block_data *block_data_new(const char *url, const char *work_id, const char *hex)
{
    size_t size = strlen(hex) + 1;
    struct block_data *data = memory_new(sizeof *data + size);
    snprintf(data->url, sizeof data->url, "%s", url);
    snprintf(data->work_id, sizeof data->work_id, "%s", work_id);
    memcpy(data->hex, hex, size);
    return data;
}

void found_block_free(struct found_block *block)
{
    free(block->data);
    free(block);
}
