#include "daemon/base/database/database.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/background.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"

#include <sqlite3.h>
#include <stdlib.h>

enum {
    /* Milliseconds: soon after a disk is fixed, and no burden while it is not. */
    RETRY_TIME = 1000,
    /* Seconds without an answer after which we go on without the disk. It lets a disk spin up. */
    PATIENCE = 3,
};

struct statement {
    struct statement *next;
    const char *text;
    json_t *parameters;
    size_t size; /* about what it takes in memory; 0 for a read */
    void (*done)(void *context, json_t *rows);
    void *context;
    json_t *rows; /* NULL until it has run for good */
};

struct database {
    uv_timer_t timer;
    char queue[PATH_MAX + 64]; /* the name of its background tasks */
    bool (*prepare)(struct database_file *file, struct error *notice);
    double opened_at;
    struct statement *first, **end;
    size_t backlog;        /* in bytes */
    unsigned long dropped; /* writes */
    void (*save_again)(void *context);
    void *watcher;
    bool has_dropped; /* a write since `save_again` was last called */
    bool is_running, is_failing, is_closing;
    bool is_last_attempt; /* the latest batch began after database_close */

    /* The thread owns these while `is_running`. */
    struct database_file file;
    size_t batch; /* how many of the first statements it runs */
    bool has_opened, is_replaced, has_succeeded, is_prepared;
    struct error corruption, notice, refusal; /* each is "" or news for the loop to tell */
    atomic_bool is_preparing;
};

static bool open_file(struct database *database)
{
    struct database_file *file = &database->file;
    if (database_file_is_open(file))
        return true;
    if (!database_file_open(file))
        return false;
    database->is_replaced |= database->has_opened;
    database->has_opened = true;
    database->is_preparing = true;
    database->is_prepared = !database->prepare || database->prepare(file, &database->notice);
    database->is_preparing = false;
    file->sql.is_interrupted = false;
    return true;
}

/* A statement with a bad value would fail at every attempt, and must not hold up the others. */
static bool run_statement(struct database *database, struct statement *statement)
{
    struct sql *sql = &database->file.sql;
    statement->rows = sql_rows(sql, statement->text, json_incref(statement->parameters));
    if (!statement->rows && sql->code == SQLITE_CONSTRAINT) {
        error_format(&database->refusal, "a record was not saved: %s", sql->error.message);
        statement->rows = json_array();
    }
    return statement->rows;
}

/* Runs the batch as one transaction. If that fails, no statement has its rows. */
static bool transact(struct database *database, bool with_writes)
{
    struct sql *sql = &database->file.sql;
    bool is_complete = sql_run(sql, with_writes ? "BEGIN IMMEDIATE" : "BEGIN", NULL);
    struct statement *each = NULL;
    for (size_t i = 0; i < database->batch && is_complete; i++) {
        each = each ? each->next : database->first;
        if (with_writes || !each->size)
            is_complete = run_statement(database, each);
    }
    if (sql_end_transaction(sql, is_complete))
        return true;
    for (size_t i = 0; i < database->batch; i++) {
        each = i ? each->next : database->first;
        json_decref(each->rows);
        each->rows = NULL;
    }
    return database_file_fail(&database->file);
}

static void run_batch(void *context)
{
    struct database *database = context;
    struct database_file *file = &database->file;
    database->has_succeeded = open_file(database) && transact(database, true);
    if (!database->has_succeeded && database_file_is_corrupt(file) &&
        database_file_set_aside(file, &database->corruption))
        database->has_succeeded = open_file(database) && transact(database, true);
    /* A full disk can still be read, and may hold a block that waits to be sent. */
    if (!database->has_succeeded && database_file_is_open(file))
        transact(database, false);
}

/* Publishes the text if there is one, and empties it. */
static void tell_loss(const char *cause, struct error *text)
{
    struct error line;
    error_format(&line, "state: %s", text->message);
    if (*text->message)
        PUBLISH(clock_now(), EVENT_RECORDS_MISSING, cause, line.message);
    *text->message = '\0';
}

static void tell_outcome(struct database *database)
{
    if (database->is_prepared && *database->notice.message) {
        log_info("state: %s", database->notice.message);
        *database->notice.message = '\0';
    }
    tell_loss("corrupt database", &database->corruption);
    tell_loss("earlier files", &database->notice);
    tell_loss("refused record", &database->refusal);
    if (!database->has_succeeded && !database->is_failing) {
        struct error text;
        error_format(&text,
                     "state: %s; mining goes on, and blocks and totals are held in memory only",
                     database->file.error.message);
        PUBLISH(clock_now(), EVENT_STORAGE_FAILED, database->file.path, text.message);
    }
    if (database->has_succeeded && database->is_failing)
        PUBLISH(clock_now(), EVENT_STORAGE_RECOVERED, database->file.path,
                "state: blocks and totals are being saved again");
    database->is_failing = !database->has_succeeded;
}

static void free_statement(struct statement *statement)
{
    json_decref(statement->parameters);
    json_decref(statement->rows);
    free(statement);
}

/* Takes the statements that have run out of the queue. Their `done`s may add others. */
static void finish_statements(struct database *database)
{
    for (struct statement **link = &database->first, *each; (each = *link);) {
        if (!each->rows) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        if (!each->next)
            database->end = link;
        database->backlog -= each->size;
        if (each->done && (each->size || !database->is_closing))
            each->done(each->context, each->rows);
        free_statement(each);
    }
}

/* The checkpoint leaves everything in the one file, for whoever copies that. */
static void close_file(void *context)
{
    struct database *database = context;
    database->file.sql.patience = 0;
    if (database_file_is_open(&database->file))
        sql_run(&database->file.sql, "PRAGMA wal_checkpoint(TRUNCATE)", NULL);
    database_file_close(&database->file);
}

static void after_close(void *context)
{
    struct database *database = context;
    database->is_running = false;
    uv_close((uv_handle_t *)&database->timer, NULL);
}

static void start_task(struct database *database, void (*run)(void *), void (*done)(void *))
{
    database->is_running = true;
    database->file.sql.active_at = clock_now();
    uv_timer_stop(&database->timer);
    background_run(database->timer.loop, database->queue, run, done, database);
}

static void after_batch(void *context);

static void on_timer(uv_timer_t *timer)
{
    struct database *database = timer->data;
    database->batch = 0;
    for (const struct statement *each = database->first; each; each = each->next)
        database->batch++;
    if (database->is_closing &&
        (!database->batch || (database->is_last_attempt && database->is_failing)))
        start_task(database, close_file, after_close);
    else
        start_task(database, run_batch, after_batch);
    database->is_last_attempt = database->is_closing;
}

/* The next batch begins once the loop has finished what it is doing, and so takes all of that. */
static void schedule(struct database *database)
{
    bool must_wait = database->is_failing && !database->is_closing;
    if (database->is_running || (!database->first && !database->is_closing) ||
        (must_wait && uv_is_active((uv_handle_t *)&database->timer)))
        return;
    uv_timer_start(&database->timer, on_timer, must_wait ? RETRY_TIME : 0, 0);
}

static void after_batch(void *context)
{
    struct database *database = context;
    database->is_running = false;
    tell_outcome(database);
    finish_statements(database);
    if (database->has_succeeded && (database->is_replaced || database->has_dropped)) {
        database->is_replaced = database->has_dropped = false;
        if (database->save_again)
            database->save_again(database->watcher);
    }
    schedule(database);
}

static void lock_folder(void *context)
{
    struct database *database = context;
    database_file_lock(&database->file);
}

static void after_lock(void *context)
{
    struct database *database = context;
    database->is_running = false;
    schedule(database);
}

struct database *database_open(const struct database_setup *setup, struct error *error)
{
    struct database *database = memory_new(sizeof *database);
    snprintf(database->queue, sizeof database->queue, "reading or writing the state folder %s",
             setup->state_dir);
    database_file_init(&database->file, setup->state_dir, setup->is_shared);
    database->prepare = setup->prepare;
    database->opened_at = clock_now();
    database->end = &database->first;
    database->is_running = true;
    background_run(setup->loop, database->queue, lock_folder, after_lock, database);
    background_wait(database->queue, PATIENCE);
    if (!database->is_running && database->file.is_taken) {
        *error = database->file.error;
        free(database);
        return NULL;
    }
    uv_timer_init(setup->loop, &database->timer);
    database->timer.data = database;
    return database;
}

static void enqueue(struct database *database, struct statement statement)
{
    *database->end = memory_copy(&statement, sizeof statement);
    database->end = &(*database->end)->next;
    database->backlog += statement.size;
    schedule(database);
}

static size_t size_in_memory(json_t *parameters)
{
    enum {
        VALUE_SIZE = 128 /* what jansson and malloc take for a value, beside its text */
    };
    size_t size = VALUE_SIZE, index;
    const char *key;
    const json_t *value;
    json_array_foreach (parameters, index, value)
        size += VALUE_SIZE + json_string_length(value);
    json_object_foreach (parameters, key, value)
        size += VALUE_SIZE + json_string_length(value);
    return size;
}

bool database_write(struct database *database, const char *statement, json_t *parameters,
                    void (*done)(void *context, json_t *rows), void *context)
{
    if (database->backlog < DATABASE_BACKLOG || database_is_working(database)) {
        enqueue(database, (struct statement){NULL, statement, parameters,
                                             size_in_memory(parameters), done, context, NULL});
        return true;
    }
    struct error text = {"too much waits for the disk, so some records of blocks, totals or "
                         "notices have been dropped"};
    database->has_dropped = true;
    if (!database->dropped++)
        tell_loss("full backlog", &text);
    json_decref(parameters);
    return false;
}

void database_read(struct database *database, const char *statement, json_t *parameters,
                   void (*done)(void *context, json_t *rows), void *context)
{
    enqueue(database, (struct statement){NULL, statement, parameters, 0, done, context, NULL});
}

void database_wait(struct database *database)
{
    if (database->is_running || !database->first)
        return;
    on_timer(&database->timer);
    background_wait(database->queue, database->opened_at + PATIENCE - clock_now());
    if (database->is_preparing)
        log_info("state: the folder is being upgraded; with a long history that takes minutes, and "
                 "mining on a node waits for it");
}

bool database_is_working(const struct database *database)
{
    if (database->is_failing || !database->first)
        return false;
    return !database->is_running || clock_now() - database->file.sql.active_at < PATIENCE;
}

void database_watch(struct database *database, void (*save_again)(void *context), void *context)
{
    database->save_again = save_again;
    database->watcher = context;
}

bool database_is_shared(const struct database *database)
{
    return database->file.is_shared;
}

/* What `prepare` does can wait for the next start, and the queue cannot. */
void database_close(struct database *database)
{
    database->is_closing = true;
    database->file.sql.is_interrupted = database->is_preparing;
    schedule(database);
}

void database_free(struct database *database)
{
    unsigned long unsaved = database->dropped;
    for (const struct statement *each = database->first; each; each = each->next)
        unsaved += each->size > 0;
    if (unsaved)
        log_error("state: %lu changes to blocks, totals or notices were not saved: %s", unsaved,
                  database->is_running   ? "the disk did not answer in time"
                  : database->is_failing ? database->file.error.message
                                         : "too much had waited for the disk");
    if (database->is_running)
        return; /* The thread may still use it. */
    for (struct statement *each; (each = database->first); free_statement(each))
        database->first = each->next;
    free(database);
}
