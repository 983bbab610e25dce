/* The old files were these, all of them JSON:
 *
 *   lifetime.json       the totals
 *   blocks.jsonl        a line for each block found; in format 1, only for those accepted
 *   block-states.jsonl  a line for each later state of a block, which may hold the whole block too
 *   blocks/             a whole block in each file, whose ending is ".json" or else its verdict
 *   notices.json        for the id of each webhook, the notices that it had yet to take */
#include "daemon/blocks/import.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/blocks/block_table.h"
#include "daemon/chain/block.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Bytes. A block's file is no larger than the reply that its template came in. */
    MAX_FILE_SIZE = 128 * 1024 * 1024,
    /* Seconds that we wait for another process's import. A million blocks take a few minutes. */
    IMPORT_TIME = 1800,
};

/* A function that fails leaves its reason in the connection's `error`. */
struct import {
    struct sql *sql;
    const char *folder;
    struct error *notice; /* tells of the last thing that was corrupt, and so was passed over */
    bool has_states;
};

static bool pass_over(struct import *import, const char *what, const char *path)
{
    error_format(import->notice, "%s%s is corrupt, and was left out of the import", what, path);
    return true;
}

/* Returns 0 for what is missing or out of range. */
static uint64_t count_at(const json_t *record, const char *key, uint64_t limit)
{
    uint64_t count = (uint64_t)json_integer_value(json_object_get(record, key));
    return count <= limit ? count : 0;
}

/* Reads what a line or a file says of the block itself. */
static bool read_finding(struct found_block *block, const json_t *record)
{
    struct share *share = &block->share;
    struct block_summary summary;
    const char *hex = sql_text(record, "block");
    if (*hex ? !block_summarize(&summary, hex)
             : !hex_decode_exact(share->header, HEADER_SIZE, sql_text(record, "header")))
        return false;
    if (*hex) {
        memcpy(share->header, summary.header, HEADER_SIZE);
        block->height = block->height ? block->height : summary.height;
        block->reward = block->reward ? block->reward : summary.reward;
        block->data = block_data_new(sql_text(record, "url"), sql_text(record, "workid"), hex);
    }
    hash_sha256d(share->hash, share->header, HEADER_SIZE);
    if (!hex_decode(share->extranonce, sizeof share->extranonce, &share->extranonce_size,
                    sql_text(record, "extranonce")))
        share->extranonce_size = 0;
    text_copy(share->device, sizeof share->device, sql_text(record, "device"));
    text_copy(block->source, sizeof block->source, sql_text(record, "pool"));
    block->is_from_node = *hex || json_is_true(json_object_get(record, "node"));

    /* The files of format 1 have neither a time nor a difficulty, but their headers do. */
    struct target target;
    struct error unused;
    block->time = sql_number(record, "time");
    if (block->time <= 0)
        block->time = bytes_load_le32(share->header + HEADER_TIME);
    share->difficulty = sql_number(record, "difficulty");
    if (share->difficulty <= 0 &&
        target_from_bits(&target, bytes_load_le32(share->header + HEADER_BITS), &unused))
        share->difficulty = target_difficulty(target.bytes);
    return true;
}

/* `verdict` is what a file's name tells, or NULL. The caller frees the block's data. */
static bool read_block(struct found_block *block, const json_t *record, const char *verdict)
{
    const char *state =
        verdict ? verdict
                : sql_text(record, json_object_get(record, "state") ? "state" : "verdict");
    *block = (struct found_block){.height = (uint32_t)count_at(record, "height", INT32_MAX),
                                  .reward = count_at(record, "reward", INT64_MAX),
                                  .identity = block_table_read_identity(record),
                                  .state = *state ? block_state_named(state) : BLOCK_FOUND};
    text_copy(block->identity.genesis, sizeof block->identity.genesis,
              sql_text(record, "first_block"));
    text_copy(block->reason, sizeof block->reason, sql_text(record, "reason"));
    bool has_finding = json_object_get(record, "header") || json_object_get(record, "block");
    if (!count_at(record, "format", 2) || block->state == BLOCK_STATES ||
        !(has_finding ? read_finding(block, record)
                      : hex_decode_hash(block->share.hash, sql_text(record, "hash"))))
        return false;
    block->changed = fmax(sql_number(record, "changed"), block->time);
    block->is_fault = block_state_is_lost(block->state);
    return true;
}

/* A process that started beside a block's own could not know that a verdict was on its way. So a
 * state without a verdict never replaces one with a verdict, and neither does a file's name. */
static bool save_block(struct sql *sql, const struct found_block *block, const json_t *record)
{
    static const char update[] =
        "UPDATE blocks SET (height, chain, network, genesis, state, changed, reason, is_fault) = "
        "(:height, :chain, :network, :genesis, :state, :changed, :reason, :is_fault) WHERE "
        "hash = :hash AND (:has_verdict OR state IN ('found', 'submitted', 'unanswered'))";
    static const char tip[] =
        "INSERT OR REPLACE INTO tips SELECT source, genesis, height + :confirmations - 1, changed "
        "FROM blocks WHERE hash = :hash AND height";
    uint64_t confirmations = count_at(record, "confirmations", INT32_MAX);
    json_t *row = block_table_row(block);
    json_object_set_new(row, "confirmations", json_integer((json_int_t)confirmations));
    json_object_set_new(row, "has_verdict",
                        json_boolean(json_object_get(record, "changed") &&
                                     !block_state_lacks_verdict(block->state)));
    bool has_finding = block->time > 0;
    bool is_saved =
        (!has_finding ||
         sql_run(sql, BLOCK_TABLE_INSERT "ON CONFLICT DO NOTHING", json_incref(row))) &&
        (!block->data || sql_run(sql, BLOCK_TABLE_INSERT_BYTES, block_table_bytes(block))) &&
        (block->state == BLOCK_FOUND || sql_run(sql, update, json_incref(row))) &&
        (!confirmations || sql_run(sql, tip, json_incref(row)));
    json_decref(row);
    return is_saved;
}

/* Takes `record`, which is a line or, where `what` is "", a whole file. */
static bool import_record(struct import *import, json_t *record, const char *verdict,
                          const char *what, const char *path)
{
    struct found_block block = {0};
    json_int_t unlisted = (json_int_t)count_at(record, "unlisted", INT32_MAX);
    bool is_imported =
        unlisted
            ? sql_run(import->sql, "UPDATE totals SET unlisted_blocks = max(unlisted_blocks, ?)",
                      json_pack("[I]", unlisted))
        : read_block(&block, record, verdict) ? save_block(import->sql, &block, record)
                                              : pass_over(import, what, path);
    free(block.data);
    json_decref(record);
    return is_imported;
}

static bool import_lines(struct import *import, const char *path)
{
    FILE *file = file_open_to_read(path, &import->sql->error);
    if (!file)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    bool is_imported = true;
    for (ssize_t size; is_imported && (size = getline(&line, &capacity, file)) > 0;)
        is_imported = size == 1 || import_record(import, json_loadb(line, (size_t)size, 0, NULL),
                                                 NULL, "a line of ", path);
    if (ferror(file))
        is_imported = error_set(&import->sql->error, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    free(line);
    return is_imported;
}

static bool import_states(struct import *import, const char *path)
{
    import->has_states = true;
    return import_lines(import, path);
}

/* It fails only if the file cannot be read. `*out` is NULL if it is not JSON. */
static bool read_json(struct import *import, const char *path, json_t **out)
{
    size_t size;
    char *text = file_read(path, MAX_FILE_SIZE, &size, &import->sql->error);
    bool is_read = text || errno == EFBIG;
    *out = text ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    return is_read;
}

/* Returns the state that a file's name tells, or NULL if it is not the name of a block's file. A
 * temporary file that is whole holds a block that may have no other record. */
static const char *state_by_name(const char *name)
{
    const char *ending = strrchr(name, '.');
    if (strstr(name, ".tmp-") || (ending && strcmp(ending, ".json") == 0))
        return block_state_name(BLOCK_FOUND);
    return ending && block_state_named(ending + 1) != BLOCK_STATES ? ending + 1 : NULL;
}

static bool import_block_files(struct import *import, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOTDIR ||
               error_set(&import->sql->error, "cannot read %s: %s", folder, strerror(errno));
    bool is_imported = true;
    for (const struct dirent *entry; is_imported && (errno = 0, entry = readdir(listing));) {
        const char *state = state_by_name(entry->d_name);
        char *path = memory_format("%s/%s", folder, entry->d_name);
        json_t *record;
        is_imported = !state || (read_json(import, path, &record) &&
                                 import_record(import, record, state, "", path));
        free(path);
    }
    if (is_imported && errno)
        is_imported = error_set(&import->sql->error, "cannot read %s: %s", folder, strerror(errno));
    closedir(listing);
    return is_imported && sql_run(import->sql,
                                  "DELETE FROM block_bytes WHERE 'confirmed' = "
                                  "(SELECT state FROM blocks WHERE hash = block_bytes.hash)",
                                  NULL);
}

/* Before any state was written, the total of blocks could count some that have no line. */
static bool import_totals(struct import *import, const char *path)
{
    static const char update[] =
        "UPDATE totals SET seconds = seconds + :seconds, hashes = hashes + :hashes, "
        "accepted = accepted + :accepted, rejected = rejected + :rejected, stale = stale + :stale, "
        "best_share = max(best_share, :best_share), unlisted_blocks = max(unlisted_blocks, :blocks "
        "- (SELECT coalesce(sum(blocks), 0) FROM tallies WHERE state IN ('accepted', "
        "'confirmed')))";
    static const char *const keys[] = {"seconds", "hashes", "accepted",  "rejected",
                                       "stale",   "blocks", "best_share"};
    json_t *totals;
    if (!read_json(import, path, &totals))
        return false;
    bool is_sound = count_at(totals, "format", 1);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        is_sound &=
            json_is_number(json_object_get(totals, keys[i])) && sql_number(totals, keys[i]) >= 0;
    if (is_sound && import->has_states)
        json_object_set_new(totals, "blocks", json_integer(0));
    if (is_sound)
        return sql_run(import->sql, update, totals);
    json_decref(totals);
    return pass_over(import, "", path);
}

static bool import_notices(struct import *import, const char *path)
{
    json_t *root;
    if (!read_json(import, path, &root))
        return false;
    json_t *webhooks = json_object_get(root, "webhooks"), *notices, *notice;
    bool is_imported = json_is_object(webhooks) || pass_over(import, "", path);
    const char *id;
    size_t i;
    json_object_foreach (webhooks, id, notices) {
        is_imported =
            is_imported &&
            sql_run(import->sql, "INSERT OR IGNORE INTO webhooks VALUES (?)", json_pack("[s]", id));
        json_array_foreach (notices, i, notice) {
            char *text = json_dumps(notice, JSON_COMPACT);
            is_imported = is_imported &&
                          sql_run(import->sql, "INSERT OR IGNORE INTO notices VALUES (?, ?, NULL)",
                                  json_pack("[s s?]", id, text));
            free(text);
        }
    }
    json_decref(root);
    return is_imported;
}

/* A node keeps a folder named "blocks" too, and that must never be renamed. */
static bool holds_only_our_blocks(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    const struct dirent *entry;
    while ((entry = readdir(listing)) && (*entry->d_name == '.' || state_by_name(entry->d_name)))
        ;
    closedir(listing);
    return !entry;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* They are imported in this order. */
static const struct old_file {
    const char *name;
    bool (*import)(struct import *import, const char *path);
    bool (*is_ours)(const char *path); /* so that it calls for an import, and is renamed */
} old_files[] = {
    {"blocks.jsonl", import_lines, exists},
    {"block-states.jsonl", import_states, exists},
    {"blocks", import_block_files, holds_only_our_blocks},
    {"lifetime.json", import_totals, exists},
    {"notices.json", import_notices, exists},
};

static bool has_old_files(const char *folder)
{
    bool has_some = false;
    for (size_t i = 0; i < COUNT_OF(old_files) && !has_some; i++) {
        char *path = memory_format("%s/%s", folder, old_files[i].name);
        has_some = old_files[i].is_ours(path);
        free(path);
    }
    return has_some;
}

/* Imports them all, and notes which are to be renamed. */
static bool import_files(struct import *import)
{
    bool is_imported = true;
    for (size_t i = 0; i < COUNT_OF(old_files) && is_imported; i++) {
        const struct old_file *file = &old_files[i];
        char *path = memory_format("%s/%s", import->folder, file->name);
        is_imported = !exists(path) || file->import(import, path);
        if (is_imported && file->is_ours(path))
            is_imported = sql_run(import->sql, "INSERT INTO imported_files VALUES (?)",
                                  json_pack("[s]", file->name));
        free(path);
    }
    /* No process answers for the blocks that were on their way. */
    return is_imported && sql_run(import->sql,
                                  "UPDATE blocks SET run = NULL WHERE run = this_run() AND "
                                  "state IN ('found', 'submitted', 'unanswered')",
                                  NULL);
}

static bool rename_files(struct import *import)
{
    json_t *rows = sql_rows(import->sql, "DELETE FROM imported_files RETURNING name", NULL), *row;
    bool is_renamed = rows;
    size_t i;
    json_array_foreach (rows, i, row) {
        char *path = memory_format("%s/%s", import->folder, sql_text(row, "name"));
        char *kept = file_unused_name(path, "imported");
        if (rename(path, kept) != 0 && errno != ENOENT)
            is_renamed =
                error_set(&import->sql->error, "cannot rename %s: %s", path, strerror(errno));
        free(kept);
        free(path);
    }
    json_decref(rows);
    int cause = is_renamed ? file_sync(import->folder) : 0;
    if (cause && cause != EINVAL) /* Some file systems cannot sync a folder. */
        return error_set(&import->sql->error, "cannot sync %s: %s", import->folder,
                         strerror(cause));
    return is_renamed;
}

static bool count_imported_files(struct sql *sql, json_int_t *out)
{
    return sql_integer(sql, "SELECT count(*) FROM imported_files", NULL, out);
}

/* The table of imported files tells a later start, or a process beside this one, that the files
 * are in the database already if we are killed before they are renamed. */
static bool import_unless_done(struct import *import)
{
    json_int_t imported;
    return count_imported_files(import->sql, &imported) &&
           (imported || !has_old_files(import->folder) || import_files(import));
}

static bool in_transaction(struct import *import, bool (*step)(struct import *import))
{
    return sql_end_transaction(import->sql,
                               sql_run(import->sql, "BEGIN IMMEDIATE", NULL) && step(import));
}

bool import_old_files(struct database_file *file, struct error *notice)
{
    struct import import = {&file->sql, file->folder, notice, false};
    json_int_t imported;
    if (!count_imported_files(import.sql, &imported) || (!imported && !has_old_files(file->folder)))
        return true;
    double patience = file->sql.patience;
    file->sql.patience = IMPORT_TIME;
    bool is_imported = in_transaction(&import, import_unless_done);
    bool is_renamed = is_imported && in_transaction(&import, rename_files);
    file->sql.patience = patience;
    if (!is_renamed)
        return error_set(notice,
                         "the files of an earlier release in %s are not %s: %s; the next "
                         "start tries again",
                         file->folder, is_imported ? "renamed" : "imported",
                         file->sql.error.message);
    if (*notice->message)
        return error_set(notice, "%s; the file is kept, under a name with \".imported-\"",
                         notice->message);
    error_format(notice,
                 "the files of an earlier release are now in %s; they are kept, under names "
                 "with \".imported-\"",
                 file->path);
    return true;
}

bool import_open_to_read(struct database_file *file, const char *state_dir, struct error *notice)
{
    struct import import = {&file->sql, state_dir, notice, false};
    *notice->message = '\0';
    database_file_init(file, state_dir, false);
    if (!has_old_files(state_dir))
        return database_file_read(file, false);
    if (!database_file_read(file, true))
        return false;
    if (!in_transaction(&import, import_unless_done))
        return error_set(&file->error, "%s", file->sql.error.message);
    /* A daemon may have finished its own import meanwhile, and renamed files that we had to read.
     */
    if (has_old_files(state_dir))
        return true;
    database_file_close(file);
    return database_file_read(file, false);
}
