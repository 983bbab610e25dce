/* A connection to SQLite, with parameters and rows as JSON. Everything here blocks, so the loop
 * uses database.h instead. One thread at a time may use a connection. */
#pragma once

#include "common/error.h"

#include <jansson.h>
#include <stdatomic.h>
#include <stdint.h>

/* It starts zeroed, and stays in place while it is open. */
struct sql {
    struct sqlite3 *handle; /* NULL while it is closed */
    double patience;        /* the seconds for which a statement waits for another process */

    /* These tell of the last failure. */
    int code; /* SQLite's primary result code */
    struct error error;

    /* Any thread may use these. */
    _Atomic double active_at;   /* when a statement was last seen to run or to wait for a lock */
    atomic_bool is_interrupted; /* while this is set, statements that take long fail */
};

/* `flags` are those of sqlite3_open_v2. The path "" opens a temporary database. */
bool sql_open(struct sql *sql, const char *path, int flags);

void sql_close(struct sql *sql);

/* Runs one statement, and releases `parameters`. They are NULL, an array for ?1, ?2 and so on, or
 * an object for :name. Returns an array with an object for each row, which the caller releases, or
 * NULL if the statement failed. */
json_t *sql_rows(struct sql *sql, const char *statement, json_t *parameters);

/* Does the same for a statement whose rows are not wanted. */
bool sql_run(struct sql *sql, const char *statement, json_t *parameters);

/* Does the same for a statement that gives one integer. */
bool sql_integer(struct sql *sql, const char *statement, json_t *parameters, json_int_t *out);

/* Runs any number of statements that have no parameters. */
bool sql_run_script(struct sql *sql, const char *script);

/* Commits the transaction if `is_complete`. Otherwise, or if that fails, it rolls it back. */
bool sql_end_transaction(struct sql *sql, bool is_complete);

/* These read a column of a row. They return "", 0 or 0 for NULL. */
const char *sql_text(const json_t *row, const char *column);
double sql_number(const json_t *row, const char *column);
uint64_t sql_count(const json_t *row, const char *column);
