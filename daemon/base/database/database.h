/* The state folder's database, as the loop uses it. schema.sql has its tables.
 *
 * Statements wait in a queue, and a background thread runs them in order. Those that were queued
 * together, without a return to the loop in between, are in one transaction. What the disk refuses
 * stays in the queue and is tried again every second. The trouble is published as an event, so a
 * caller has no failure to handle. */
#pragma once

#include "daemon/base/database/database_file.h"

#include <uv.h>

enum {
    /* Bytes of statements that may wait for a full or hung disk. They hold days of any real mining,
     * or some ten thousand blocks of a test network. Later writes are dropped, and counted.
     * A disk that works has no limit, since one block can be larger than this. */
    DATABASE_BACKLOG = 64 * 1024 * 1024
};

struct database_setup {
    uv_loop_t *loop;
    const char *state_dir;
    bool is_shared; /* this is a one-off run, which may use the folder beside others */

    /* Runs on the thread after the file is opened, before any statement. It may be NULL. What it
     * leaves in `notice` is logged, and is a problem to show if it returns false. */
    bool (*prepare)(struct database_file *file, struct error *notice);
};

/* Locks the folder, and fails only if another daemon holds it. It waits three seconds at most. */
struct database *database_open(const struct database_setup *setup, struct error *error);

/* Queues a statement that changes the database. `statement` is a constant, and `parameters` are as
 * for sql_rows: database_write(database, "DELETE FROM t WHERE id = ?", json_pack("[s]", id)).
 *
 * `done` may be NULL. It is called from the loop once the change is on the disk, and borrows the
 * statement's rows. Returns false, and never calls `done`, if the backlog is full. */
bool database_write(struct database *database, const char *statement, json_t *parameters,
                    void (*done)(void *context, json_t *rows), void *context);

/* Queues a query. It sees the writes that were queued before it, unless the disk refuses those.
 * `done` is called from the loop, which is late or never if the database cannot be read. */
void database_read(struct database *database, const char *statement, json_t *parameters,
                   void (*done)(void *context, json_t *rows), void *context);

/* Runs what is queued and calls its `done`s. It is for the start, before the loop runs, so that
 * mining begins with the stored state. It gives up three seconds after database_open. */
void database_wait(struct database *database);

/* Returns whether statements wait, and the thread has lately made progress with them. */
bool database_is_working(const struct database *database);

/* Has `save_again` called when the disk works and changes may be missing from it: writes were
 * dropped, or a new file has taken the place of one that was corrupt or deleted. One owner can then
 * write again what it has in memory. Its context lasts until database_free. */
void database_watch(struct database *database, void (*save_again)(void *context), void *context);

bool database_is_shared(const struct database *database);

/* Makes a last attempt at the queue, and unlocks the folder. The loop runs until that is done,
 * which on a disk that hangs is never, so the caller needs a deadline. From now on no read's `done`
 * is called. A write's is, so its context must last until database_free. */
void database_close(struct database *database);

/* Logs what could not be saved, and frees the database. Call it when the loop has run for the last
 * time after database_close. */
void database_free(struct database *database);
