#include "daemon/base/database/sql.h"

#include "common/clock.h"

#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Another process holds its lock for one commit, so the lock is tried every millisecond. */
    LOCK_TRIES_A_SECOND = 1000,
    /* SQLite's instructions between two calls of on_progress. That is about a millisecond. */
    PROGRESS_STEPS = 20000,
};

static int on_progress(void *context)
{
    struct sql *sql = context;
    sql->active_at = clock_now();
    return sql->is_interrupted;
}

static int on_locked(void *context, int tries)
{
    struct sql *sql = context;
    usleep(1000000 / LOCK_TRIES_A_SECOND);
    return !on_progress(sql) && tries < sql->patience * LOCK_TRIES_A_SECOND;
}

static bool check(struct sql *sql, int result)
{
    if (result == SQLITE_OK || result == SQLITE_DONE)
        return true;
    sql->code = result;
    int cause = sqlite3_system_errno(sql->handle);
    bool has_cause = cause && (result == SQLITE_IOERR || result == SQLITE_CANTOPEN);
    return error_set(&sql->error, "%s", has_cause ? strerror(cause) : sqlite3_errmsg(sql->handle));
}

bool sql_open(struct sql *sql, const char *path, int flags)
{
    if (!check(sql, sqlite3_open_v2(path, &sql->handle, flags, NULL))) {
        sql_close(sql);
        return false;
    }
    sql->patience = 2;
    sqlite3_busy_handler(sql->handle, on_locked, sql);
    sqlite3_progress_handler(sql->handle, PROGRESS_STEPS, on_progress, sql);
    /* A checkpoint at closing would change a file that is corrupt or from a later release. It would
     * also delete the write-ahead log and its index, which a user who may only read cannot make. */
    sqlite3_db_config(sql->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

void sql_close(struct sql *sql)
{
    for (sqlite3_stmt *each; sql->handle && (each = sqlite3_next_stmt(sql->handle, NULL));)
        sqlite3_finalize(each);
    sqlite3_close(sql->handle);
    sql->handle = NULL;
}

/* A statement is compiled once, and stays in the connection's own list until that is closed. */
static bool prepare(struct sql *sql, const char *text, sqlite3_stmt **out)
{
    for (*out = NULL; (*out = sqlite3_next_stmt(sql->handle, *out));)
        if (strcmp(sqlite3_sql(*out), text) == 0)
            return true;
    return check(sql, sqlite3_prepare_v2(sql->handle, text, -1, out, NULL));
}

static void bind(sqlite3_stmt *statement, const json_t *parameters)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const json_t *value =
            json_is_object(parameters)
                ? json_object_get(parameters, sqlite3_bind_parameter_name(statement, i) + 1)
                : json_array_get(parameters, (size_t)i - 1);
        if (json_is_string(value))
            sqlite3_bind_text(statement, i, json_string_value(value), -1, SQLITE_STATIC);
        else if (json_is_real(value))
            sqlite3_bind_double(statement, i, json_real_value(value));
        else if (json_is_integer(value) || json_is_boolean(value))
            sqlite3_bind_int64(statement, i, json_integer_value(value) + json_is_true(value));
    }
}

static json_t *read_column(sqlite3_stmt *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(statement, column));
    case SQLITE_TEXT:
        return json_string((const char *)sqlite3_column_text(statement, column));
    default:
        return json_null();
    }
}

json_t *sql_rows(struct sql *sql, const char *statement, json_t *parameters)
{
    sqlite3_stmt *prepared;
    json_t *rows = NULL;
    sql->active_at = clock_now();
    if (prepare(sql, statement, &prepared)) {
        bind(prepared, parameters);
        rows = json_array();
        int result;
        while ((result = sqlite3_step(prepared)) == SQLITE_ROW) {
            json_t *row = json_object();
            for (int i = 0; i < sqlite3_column_count(prepared); i++)
                json_object_set_new_nocheck(row, sqlite3_column_name(prepared, i),
                                            read_column(prepared, i));
            json_array_append_new(rows, row);
        }
        if (!check(sql, result)) {
            json_decref(rows);
            rows = NULL;
        }
        sqlite3_reset(prepared);
        sqlite3_clear_bindings(prepared);
    }
    json_decref(parameters);
    return rows;
}

bool sql_run(struct sql *sql, const char *statement, json_t *parameters)
{
    json_t *rows = sql_rows(sql, statement, parameters);
    bool has_run = rows;
    json_decref(rows);
    return has_run;
}

bool sql_integer(struct sql *sql, const char *statement, json_t *parameters, json_int_t *out)
{
    json_t *rows = sql_rows(sql, statement, parameters);
    bool has_run = rows;
    *out = json_integer_value(json_object_iter_value(json_object_iter(json_array_get(rows, 0))));
    json_decref(rows);
    return has_run;
}

bool sql_run_script(struct sql *sql, const char *script)
{
    return check(sql, sqlite3_exec(sql->handle, script, NULL, NULL, NULL));
}

bool sql_end_transaction(struct sql *sql, bool is_complete)
{
    if (is_complete && sql_run(sql, "COMMIT", NULL))
        return true;
    sqlite3_exec(sql->handle, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

const char *sql_text(const json_t *row, const char *column)
{
    const char *text = json_string_value(json_object_get(row, column));
    return text ? text : "";
}

double sql_number(const json_t *row, const char *column)
{
    return json_number_value(json_object_get(row, column));
}

/* SQLite makes a real number of a sum that overflows. */
uint64_t sql_count(const json_t *row, const char *column)
{
    const json_t *value = json_object_get(row, column);
    if (json_number_value(value) <= 0)
        return 0;
    return json_is_integer(value) ? (uint64_t)json_integer_value(value) : INT64_MAX;
}
