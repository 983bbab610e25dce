#include "daemon/blocks/block_table.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/text.h"

#include <stdlib.h>
#include <string.h>

json_t *block_table_row(const struct found_block *block)
{
    const struct share *share = &block->share;
    char hash[HEX_SIZE(HASH_SIZE)], header[HEX_SIZE(HEADER_SIZE)];
    char extranonce[HEX_SIZE(JOB_MAX_EXTRANONCE)];
    return json_pack(
        "{ss sf sI sI ss sb ss ss ss ss sf ss ss ss sf ss sb}", "hash",
        hex_encode_hash(hash, share->hash), "time", block->time, "height",
        (json_int_t)block->height, "reward", (json_int_t)block->reward, "source", block->source,
        "is_from_node", block->is_from_node, "chain", block->identity.chain->name, "network",
        block->identity.network, "genesis", block->identity.genesis, "device", share->device,
        "difficulty", share->difficulty, "header", hex_encode(header, share->header, HEADER_SIZE),
        "extranonce", hex_encode(extranonce, share->extranonce, share->extranonce_size), "state",
        block_state_name(block->state), "changed", block->changed, "reason", block->reason,
        "is_fault", block->is_fault);
}

/* None of these texts need be valid UTF-8 for the block to be kept. */
json_t *block_table_bytes(const struct found_block *block)
{
    const struct block_data *data = block->data;
    char hash[HEX_SIZE(HASH_SIZE)];
    return json_pack("[s o o o]", hex_encode_hash(hash, block->share.hash),
                     json_string_nocheck(data->url), json_string_nocheck(data->work_id),
                     json_string_nocheck(data->hex));
}

struct chain_identity block_table_read_identity(const json_t *row)
{
    struct chain_identity identity = {.chain = chain_named(sql_text(row, "chain"))};
    text_copy(identity.network, sizeof identity.network, sql_text(row, "network"));
    text_copy(identity.genesis, sizeof identity.genesis, sql_text(row, "genesis"));
    return identity;
}

bool block_table_read_row(struct found_block *out, const json_t *row)
{
    *out = (struct found_block){
        .share = {.difficulty = sql_number(row, "difficulty"), .is_block = true},
        .time = sql_number(row, "time"),
        .is_from_node = sql_count(row, "is_from_node"),
        .identity = block_table_read_identity(row),
        .height = (uint32_t)sql_count(row, "height"),
        .reward = sql_count(row, "reward"),
        .state = block_state_named(sql_text(row, "state")),
        .changed = sql_number(row, "changed"),
        .is_fault = sql_count(row, "is_fault"),
        .has_bytes = sql_count(row, "has_bytes"),
        .bytes = BYTES_SAVED,
    };
    struct share *share = &out->share;
    text_copy(out->source, sizeof out->source, sql_text(row, "source"));
    text_copy(out->reason, sizeof out->reason, sql_text(row, "reason"));
    text_copy(share->device, sizeof share->device, sql_text(row, "device"));
    uint64_t tip = sql_count(row, "tip");
    if (block_state_is_good(out->state) && out->height && tip >= out->height)
        out->confirmations = (uint32_t)(tip - out->height + 1);
    return out->state != BLOCK_STATES && hex_decode_hash(share->hash, sql_text(row, "hash")) &&
           hex_decode_exact(share->header, HEADER_SIZE, sql_text(row, "header")) &&
           hex_decode(share->extranonce, sizeof share->extranonce, &share->extranonce_size,
                      sql_text(row, "extranonce"));
}

void block_table_read_tallies(struct tallies *out, const json_t *rows)
{
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        struct chain_identity identity = block_table_read_identity(row);
        enum block_state state = block_state_named(sql_text(row, "state"));
        if (state != BLOCK_STATES)
            tallies_add(out, &identity, state, (int64_t)sql_count(row, "blocks"),
                        (int64_t)sql_count(row, "units"));
    }
}

unsigned block_filter_states(const char *word)
{
    unsigned states = 0;
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        if (strcmp(word, block_state_name(state)) == 0 ||
            (strcmp(word, "lost") == 0 && block_state_is_lost(state)))
            states |= 1U << state;
    return states;
}

/* Each wanted state gets a SELECT of its own. SQLite then merges their ranges of the index, where
 * with "state IN (...)" it would sort every block in those states. The caller frees the result. */
static char *listing_query(const struct block_filter *filter)
{
    const char *order = filter->is_oldest_first ? "ASC" : "DESC";
    /* The plus sign keeps SQLite from using the index of states where a better one applies. */
    const char *column = filter->hash || filter->height ? "+state" : "state";
    struct error where = {"1"};
    if (filter->hash)
        error_format(&where, "%s AND hash = :hash", where.message);
    if (filter->height)
        error_format(&where, "%s AND height = :height", where.message);
    if (filter->after)
        error_format(&where,
                     "%s AND (time, rowid) %s (SELECT time, rowid FROM blocks WHERE hash = "
                     ":after)",
                     where.message, filter->is_oldest_first ? ">" : "<");
    char *selects = memory_format("SELECT time, rowid AS id FROM blocks WHERE %s",
                                  filter->states ? "0" : where.message);
    for (enum block_state state = 0; state < BLOCK_STATES; state++) {
        if (!(filter->states & 1U << state))
            continue;
        char *more =
            memory_format("%s UNION ALL SELECT time, rowid FROM blocks WHERE %s = '%s' AND %s",
                          selects, column, block_state_name(state), where.message);
        free(selects);
        selects = more;
    }
    char *query = memory_format(
        BLOCK_TABLE_SELECT "WHERE blocks.rowid IN (SELECT id FROM (%s ORDER BY 1 %s, 2 %s "
                           "LIMIT :limit OFFSET :skip)) ORDER BY +blocks.time %s, blocks.rowid %s",
        selects, order, order, order, order);
    free(selects);
    return query;
}

json_t *block_table_list(struct database_file *file, const struct block_filter *filter)
{
    char *query = listing_query(filter);
    json_t *rows = sql_rows(&file->sql, query,
                            json_pack("{ss? sI ss? sI sI}", "hash", filter->hash, "height",
                                      (json_int_t)filter->height, "after", filter->after, "limit",
                                      (json_int_t)filter->limit, "skip", (json_int_t)filter->skip));
    free(query);
    if (!rows) {
        database_file_fail(file);
        return NULL;
    }
    json_t *blocks = json_array();
    size_t i;
    const json_t *row;
    struct found_block block;
    json_array_foreach (rows, i, row)
        if (block_table_read_row(&block, row))
            json_array_append_new(blocks, found_block_json(&block));
    json_decref(rows);
    return blocks;
}

bool block_table_tallies(struct database_file *file, struct tallies *out)
{
    json_t *rows = sql_rows(&file->sql, "SELECT * FROM tallies", NULL);
    bool is_read = rows;
    block_table_read_tallies(out, rows);
    json_decref(rows);
    return is_read || database_file_fail(file);
}

bool block_table_troubled(struct database_file *file, struct block_list *out)
{
    static const char query[] = BLOCK_TABLE_SELECT
        "WHERE blocks.rowid IN (SELECT rowid FROM blocks WHERE is_from_node AND "
        "state IN ('found', 'submitted', 'unanswered') UNION SELECT * FROM (SELECT rowid FROM "
        "blocks WHERE is_fault AND changed > ? ORDER BY changed DESC LIMIT 16))";
    json_t *rows = sql_rows(&file->sql, query, json_pack("[f]", clock_unix() - BLOCK_FAULT_TIME));
    bool is_read = rows;
    size_t i;
    const json_t *row;
    struct found_block block;
    json_array_foreach (rows, i, row)
        if (block_table_read_row(&block, row))
            block_list_insert(out, out->count, memory_copy(&block, sizeof block));
    json_decref(rows);
    return is_read || database_file_fail(file);
}
