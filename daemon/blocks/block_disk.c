#include "daemon/blocks/block_disk.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/log.h"
#include "daemon/blocks/block_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Milliseconds. A block is saved before it is sent, so that no crash leaves a block on the
     * chain that has no record. That takes one fsync, and a slow disk gets no more than this. */
    SAVING_TIME = 100,
    /* Digits of a block that go in one line of the log. */
    LINE_DIGITS = 1800,
};

struct block_disk {
    uv_timer_t timer;
    struct database *database;
    struct block_store *store;
};

static void on_saved(void *context, json_t *rows)
{
    struct block_disk *disk = context;
    uint8_t hash[HASH_SIZE];
    if (!hex_decode_hash(hash, sql_text(json_array_get(rows, 0), "hash")))
        return;
    struct found_block *block = block_store_find(disk->store, hash);
    if (--block->unsaved == 0 && block->bytes == BYTES_BEING_SAVED)
        block->bytes = BYTES_SAVED;
    if (block->state == BLOCK_FOUND && uv_is_active((uv_handle_t *)&disk->timer)) {
        block->send_at = 0;
        block_store_offer(disk->store, block, clock_now());
    }
}

static void on_bytes(void *context, json_t *rows)
{
    struct block_disk *disk = context;
    const json_t *row = json_array_get(rows, 0);
    uint8_t hash[HASH_SIZE];
    struct found_block *block =
        hex_decode_hash(hash, sql_text(row, "hash")) ? block_store_find(disk->store, hash) : NULL;
    if (!block || block->bytes != BYTES_BEING_READ)
        return;
    block->bytes = BYTES_SAVED;
    block->has_bytes &= *sql_text(row, "hex") != '\0';
    if (block->has_bytes)
        block->data =
            block_data_new(sql_text(row, "url"), sql_text(row, "work_id"), sql_text(row, "hex"));
    block_store_offer(disk->store, block, clock_now());
}

static void save_or_read_bytes(struct block_disk *disk, struct found_block *block)
{
    if (block->has_bytes && block->data && block->bytes == BYTES_UNSAVED &&
        database_write(disk->database, BLOCK_TABLE_INSERT_BYTES, block_table_bytes(block), NULL,
                       NULL))
        block->bytes = BYTES_BEING_SAVED;
    if (found_block_is_waiting(block) && !block->data && block->bytes != BYTES_BEING_READ) {
        block->bytes = BYTES_BEING_READ;
        database_read(disk->database,
                      "SELECT * FROM (SELECT :hash AS hash) LEFT JOIN block_bytes USING (hash)",
                      block_table_row(block), on_bytes, disk);
    }
}

static void on_timer(uv_timer_t *timer);

/* A row's `run` stays that of the block's finder. If a run claimed a waiting block that it has no
 * node for, a run that does have the node would leave the block alone. */
static void save(void *context, struct found_block *block)
{
    static const char upsert[] =
        BLOCK_TABLE_INSERT "ON CONFLICT DO UPDATE SET (height, chain, network, genesis, state, "
                           "changed, reason, is_fault) = (:height, :chain, :network, :genesis, "
                           ":state, :changed, :reason, :is_fault) RETURNING hash";
    struct block_disk *disk = context;
    char hash[HEX_SIZE(HASH_SIZE)];
    if (block->state == BLOCK_SUBMITTED && block->has_bytes && block->bytes != BYTES_SAVED)
        log_info("state: block %s is sent before the disk has saved it",
                 hex_encode_hash(hash, block->share.hash));
    save_or_read_bytes(disk, block);
    block->unsaved +=
        database_write(disk->database, upsert, block_table_row(block), on_saved, disk);
    if (block->state == BLOCK_FOUND && block->has_bytes && database_is_working(disk->database)) {
        /* The loop's timers count whole milliseconds, and may be a little early. */
        block->send_at = clock_now() + (SAVING_TIME - 5) / 1e3;
        uv_update_time(disk->timer.loop);
        uv_timer_start(&disk->timer, on_timer, SAVING_TIME - 3, SAVING_TIME);
    }
}

static void save_tip(void *context, const struct found_block *block)
{
    struct block_disk *disk = context;
    json_int_t height = (json_int_t)block->height + block->confirmations - 1;
    database_write(
        disk->database, "INSERT OR REPLACE INTO tips VALUES (?, ?, ?, ?)",
        json_pack("[s s I f]", block->source, block->identity.genesis, height, clock_unix()), NULL,
        NULL);
}

static void load_rows(struct block_disk *disk, const json_t *rows, bool is_recalled)
{
    size_t i;
    const json_t *row;
    struct found_block block;
    json_array_foreach (rows, i, row) {
        if (!block_table_read_row(&block, row))
            continue;
        block.is_recalled = is_recalled;
        block_store_load(disk->store, &block, clock_now());
    }
}

static void on_recalled(void *context, json_t *rows)
{
    load_rows(context, rows, true);
}

static json_t *with_parameter(json_t *parameters, const char *name, json_t *value)
{
    json_object_set_new(parameters, name, value);
    return parameters;
}

static void recall(void *context, const struct found_block *block, enum block_state state)
{
    static const char query[] =
        BLOCK_TABLE_SELECT "WHERE source = :source AND genesis = :genesis AND state = :state AND "
                           "blocks.time < :time ORDER BY blocks.time DESC LIMIT 128";
    struct block_disk *disk = context;
    database_read(
        disk->database, query,
        with_parameter(block_table_row(block), "state", json_string(block_state_name(state))),
        on_recalled, disk);
}

static void on_orphans_counted(void *context, json_t *rows)
{
    struct block_disk *disk = context;
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        struct chain_identity identity = block_table_read_identity(row);
        int64_t blocks = (int64_t)sql_count(row, "blocks"),
                units = (int64_t)sql_count(row, "units");
        tallies_add(&disk->store->tallies, &identity, BLOCK_CONFIRMED, -blocks, -units);
        tallies_add(&disk->store->tallies, &identity, BLOCK_ORPHANED, blocks, units);
        log_info("pool %s: %" PRId64 " more blocks that were confirmed are orphaned too",
                 sql_text(row, "source"), blocks);
    }
}

#define CONFIRMED_OF_SOURCE "source = :source AND genesis = :genesis AND state = 'confirmed' "
#define CONFIRMED_SINCE CONFIRMED_OF_SOURCE "AND time BETWEEN :since AND :time "

static void orphan_since(void *context, const struct found_block *block, double since)
{
    static const char count[] =
        "SELECT source, chain, network, genesis, count(*) AS blocks, "
        "sum(reward * is_from_node) AS units FROM blocks WHERE " CONFIRMED_SINCE
        "GROUP BY chain, network";
    static const char update[] =
        "UPDATE blocks SET (state, changed, reason, is_fault) = "
        "('orphaned', :changed, :reason, :is_fault) WHERE " CONFIRMED_SINCE;
    /* The first block of all, and those from 1, 2, 4, ... milliseconds before `since`. */
    static const char probes[] =
        "WITH RECURSIVE ages (age) AS (VALUES (0.001) UNION ALL SELECT 2 * age FROM ages WHERE "
        "age < 1e9) " BLOCK_TABLE_SELECT "WHERE blocks.rowid IN (SELECT (SELECT rowid FROM blocks "
        "WHERE " CONFIRMED_OF_SOURCE
        "AND time < :since - age ORDER BY time DESC LIMIT 1) FROM ages "
        "UNION SELECT (SELECT rowid FROM blocks WHERE " CONFIRMED_OF_SOURCE
        "AND time < :since ORDER BY time LIMIT 1))";
    struct block_disk *disk = context;
    json_t *parameters = with_parameter(block_table_row(block), "since", json_real(since));
    database_read(disk->database, count, json_incref(parameters), on_orphans_counted, disk);
    database_write(disk->database, update, json_incref(parameters), NULL, NULL);
    database_read(disk->database, probes, parameters, on_recalled, disk);
}

static void on_tallies(void *context, json_t *rows)
{
    struct block_disk *disk = context;
    block_table_read_tallies(&disk->store->tallies, rows);
}

static void on_loaded(void *context, json_t *rows)
{
    struct block_disk *disk = context;
    load_rows(disk, rows, false);
    disk->store->is_loading = false;
}

/* These are the blocks that block_list.c keeps, less those that their finder is delivering. */
static void load(struct block_disk *disk)
{
    static const char query[] = BLOCK_TABLE_SELECT
        "WHERE blocks.rowid IN ("
        "SELECT * FROM (SELECT rowid FROM blocks ORDER BY time DESC LIMIT :recent) "
        "UNION SELECT rowid FROM blocks WHERE state IN ('found', 'submitted') "
        "UNION SELECT rowid FROM blocks WHERE state = 'unanswered' AND is_from_node "
        "UNION SELECT id FROM (SELECT rowid AS id, genesis FROM blocks WHERE state = 'accepted' "
        "    ORDER BY time DESC LIMIT :followed) WHERE genesis != '' "
        "UNION SELECT * FROM (SELECT rowid FROM blocks WHERE is_fault AND changed > :day_ago "
        "    ORDER BY changed DESC LIMIT :recent) "
        "UNION SELECT (SELECT rowid FROM blocks WHERE source = tip.source AND "
        "    genesis = tip.genesis AND state = 'confirmed' ORDER BY time DESC LIMIT 1) "
        "    FROM (SELECT * FROM tips ORDER BY time DESC LIMIT :sources) AS tip"
        ") AND NOT (state IN ('found', 'submitted', 'unanswered') AND is_running(run))";
    database_read(disk->database, "SELECT * FROM tallies", NULL, on_tallies, disk);
    database_read(disk->database, query,
                  json_pack("{si si sf si}", "recent", BLOCK_LIST_RECENT, "followed",
                            BLOCK_LIST_FOLLOWED, "day_ago", clock_unix() - BLOCK_FAULT_TIME,
                            "sources", BLOCK_LIST_SOURCES),
                  on_loaded, disk);
}

static void save_all_again(void *context)
{
    struct block_disk *disk = context;
    const struct block_list *list = &disk->store->list;
    for (size_t i = 0; i < list->count; i++) {
        if (list->blocks[i]->data)
            list->blocks[i]->bytes = BYTES_UNSAVED;
        save(disk, list->blocks[i]);
    }
}

static void on_timer(uv_timer_t *timer)
{
    struct block_disk *disk = timer->data;
    disk->store->is_loading &= database_is_working(disk->database);
    block_store_tick(disk->store, clock_now());
}

struct block_disk *block_disk_open(uv_loop_t *loop, struct database *database,
                                   struct block_store *store)
{
    static const struct block_disk_calls calls = {save, save_tip, recall, orphan_since};
    struct block_disk *disk = memory_new(sizeof *disk);
    disk->database = database;
    disk->store = store;
    store->disk = disk;
    store->disk_calls = &calls;
    store->is_loading = true;
    uv_timer_init(loop, &disk->timer);
    disk->timer.data = disk;
    uv_timer_start(&disk->timer, on_timer, SAVING_TIME, SAVING_TIME);
    database_watch(database, save_all_again, disk);
    load(disk);
    return disk;
}

void block_disk_close(struct block_disk *disk)
{
    disk->store->disk_calls = NULL;
    uv_close((uv_handle_t *)&disk->timer, NULL);
}

static void log_whole(const struct found_block *block)
{
    char hash[HEX_SIZE(HASH_SIZE)];
    const char *hex = block->data->hex;
    size_t size = strlen(hex);
    log_error("block %s has no verdict, and could not be saved; join the digits below, and give "
              "them to \"bitcoin-cli submitblock\"",
              hex_encode_hash(hash, block->share.hash));
    for (size_t at = 0; at < size; at += LINE_DIGITS) {
        log_error("block %s, bytes from %zu: %.*s", hash, at / 2, LINE_DIGITS, hex + at);
        log_drain(0.01); /* A block may be larger than the log's backlog. */
    }
}

void block_disk_free(struct block_disk *disk)
{
    const struct block_list *list = &disk->store->list;
    char hash[HEX_SIZE(HASH_SIZE)];
    for (size_t i = list->count; i--;) {
        const struct found_block *block = list->blocks[i];
        if (found_block_is_waiting(block) && block->data && block->bytes != BYTES_SAVED)
            log_whole(block);
    }
    for (size_t i = 0; i < list->count; i++) {
        const struct found_block *block = list->blocks[i];
        if (block->unsaved)
            log_error("state: it was not saved that block %s, of height %" PRIu32 ", is %s",
                      hex_encode_hash(hash, block->share.hash), block->height,
                      block_state_name(block->state));
    }
    free(disk);
}
