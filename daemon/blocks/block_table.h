/* Found blocks as rows of the database, and the queries that list them. */
#pragma once

#include "daemon/base/database/database_file.h"
#include "daemon/blocks/block_list.h"
#include "daemon/blocks/tallies.h"

/* The start of a query for whole blocks, to which a WHERE clause is added. */
#define BLOCK_TABLE_SELECT                                                                         \
    "SELECT blocks.*, tips.height AS tip, hash IN (SELECT hash FROM block_bytes) AS has_bytes "    \
    "FROM blocks LEFT JOIN tips USING (source, genesis) "

/* The start of a statement that adds block_table_row, to which an ON CONFLICT clause is added. */
#define BLOCK_TABLE_INSERT                                                                         \
    "INSERT INTO blocks VALUES (:hash, :time, :height, :reward, :source, :is_from_node, :chain, "  \
    ":network, :genesis, :device, :difficulty, :header, :extranonce, :state, :changed, :reason, "  \
    ":is_fault, this_run()) "

/* The statement that adds block_table_bytes. */
#define BLOCK_TABLE_INSERT_BYTES "INSERT OR IGNORE INTO block_bytes VALUES (?, ?, ?, ?)"

json_t *block_table_row(const struct found_block *block);
json_t *block_table_bytes(const struct found_block *block);

/* Reads a row of BLOCK_TABLE_SELECT, and fails if it is no block's. It leaves `data` NULL. */
bool block_table_read_row(struct found_block *out, const json_t *row);

/* Reads the columns `chain`, `network` and `genesis`. */
struct chain_identity block_table_read_identity(const json_t *row);

/* Adds the rows of the table `tallies`. */
void block_table_read_tallies(struct tallies *out, const json_t *rows);

/* Which blocks to list. A field that is 0 or NULL does not restrict them. */
struct block_filter {
    unsigned states; /* has the bit 1 << state for each state that is wanted */
    uint32_t height;
    const char *hash;
    const char *after; /* the hash of the last block of the page before */
    uint64_t skip;     /* leaves out this many of the first */
    unsigned limit;    /* must not be 0 */
    bool is_oldest_first;
};

/* Returns the `states` that a state's name or "lost" stands for, or 0 for any other word. */
unsigned block_filter_states(const char *word);

/* The rest block, and need a file that is open: see database_file_read. On failure they return NULL
 * or false, with the reason in the file's `error`. */

/* Returns an array of found_block_json. Its cost does not depend on how many blocks there are. */
json_t *block_table_list(struct database_file *file, const struct block_filter *filter);

/* Adds the stored tallies to `out`. */
bool block_table_tallies(struct database_file *file, struct tallies *out);

/* Adds to `out` the blocks that wait to be sent, and the latest few that are recent faults. */
bool block_table_troubled(struct database_file *file, struct block_list *out);
