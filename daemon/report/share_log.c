#include "daemon/report/share_log.h"

#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "daemon/base/background.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMAT = 1,
    LINE_SIZE = 8192, /* above the longest line, with both its texts escaped */
};

/* An append goes to the page cache, so one that has taken this many seconds is stuck. */
static const double stuck_after = 1;

/* The background thread owns this while it appends. */
struct batch {
    char path[PATH_MAX];
    char *lines;
    size_t size, written; /* `written` is whole lines */
    int failure;          /* an errno, or 0 */
};

struct share_log {
    uv_loop_t *loop;
    char path[PATH_MAX];
    char *backlog; /* lines not known to be written; it starts with the batch's */
    size_t backlog_size;
    unsigned long dropped;
    bool is_writing, is_failing, is_closing, is_last_attempt;
    double write_began;
    struct batch batch;
};

static void append(void *context)
{
    struct batch *batch = &((struct share_log *)context)->batch;
    batch->failure = file_append_lines(batch->path, batch->lines, batch->size, &batch->written);
}

static void after_append(void *context);

static void start_append(struct share_log *log)
{
    if (log->is_writing)
        return;
    log->is_writing = true;
    log->is_last_attempt = log->is_closing;
    memcpy(log->batch.path, log->path, sizeof log->path);
    log->batch.lines = memory_copy(log->backlog, log->backlog_size);
    log->batch.size = log->backlog_size;
    log->batch.written = 0;
    log->write_began = clock_now();
    char *queue = memory_format("writing %s", log->path);
    background_run(log->loop, queue, append, after_append, log);
    free(queue);
}

static void release(struct share_log *log)
{
    for (size_t i = 0; i < log->backlog_size; i++)
        log->dropped += log->backlog[i] == '\n';
    if (log->dropped)
        log_warning("%s lacks %lu shares that could not be written", log->path, log->dropped);
    free(log->backlog);
    free(log);
}

static void tell_outcome(struct share_log *log)
{
    const struct batch *batch = &log->batch;
    struct error text;
    if (batch->failure && !log->is_failing) {
        error_format(&text, "cannot write %s: %s; mining goes on, and its lines wait in memory",
                     batch->path, strerror(batch->failure));
        PUBLISH(clock_now(), EVENT_STORAGE_FAILED, batch->path, text.message);
    }
    if (!batch->failure && (log->is_failing || log->dropped)) {
        error_format(&text, "%s is being written again; it lacks %lu shares", batch->path,
                     log->dropped);
        PUBLISH(clock_now(), EVENT_STORAGE_RECOVERED, batch->path, text.message,
                .is_warning = log->dropped);
        log->dropped = 0;
    }
    log->is_failing = batch->failure != 0;
}

static void after_append(void *context)
{
    struct share_log *log = context;
    log->is_writing = false;
    free(log->batch.lines);
    log->backlog_size -= log->batch.written;
    memmove(log->backlog, log->backlog + log->batch.written, log->backlog_size);
    tell_outcome(log);
    if (log->is_closing && (log->is_last_attempt || !log->backlog_size))
        release(log);
    else if (log->backlog_size && (log->is_closing || !log->is_failing))
        start_append(log);
}

static struct share_log *open_log(uv_loop_t *loop, const char *path)
{
    struct share_log *log = memory_new(sizeof *log);
    log->loop = loop;
    log->backlog = memory_new(0);
    snprintf(log->path, sizeof log->path, "%s", path);
    return log;
}

static void close_log(struct share_log *log)
{
    log->is_closing = true;
    if (log->backlog_size)
        start_append(log);
    else
        release(log);
}

struct share_log *share_log_set(struct share_log *log, uv_loop_t *loop, const char *path)
{
    if (log && strcmp(path, log->path) == 0)
        return log;
    bool is_stuck = log && log->is_writing && clock_now() - log->write_began > stuck_after;
    if (log && *path && !is_stuck) {
        log->is_failing = false; /* another file's failure is news */
        snprintf(log->path, sizeof log->path, "%s", path);
        return log;
    }
    if (log)
        close_log(log);
    return *path ? open_log(loop, path) : NULL;
}

/* Returns the line's length with its line end, or 0. */
static size_t encode(char out[LINE_SIZE], const char *pool, const struct share *share,
                     enum verdict verdict, const char *reason)
{
    char pool_text[ERROR_SIZE], reason_text[ERROR_SIZE], header[HEX_SIZE(HEADER_SIZE)];
    char hash[HEX_SIZE(HASH_SIZE)], extranonce[HEX_SIZE(JOB_MAX_EXTRANONCE)];
    json_t *line = json_pack(
        "{s:i, s:f, s:s, s:s, s:s, s:s?, s:f, s:f, s:b, s:s, s:s, s:s}", "format", FORMAT, "time",
        round(clock_unix() * 1000) / 1000, "pool", text_copy(pool_text, sizeof pool_text, pool),
        "device", share->device, "verdict", verdict_name(verdict), "reason",
        reason && *reason ? text_copy(reason_text, sizeof reason_text, reason) : NULL, "difficulty",
        share->difficulty, "hash_difficulty", target_difficulty(share->hash), "block",
        share->is_block, "hash", hex_encode_hash(hash, share->hash), "header",
        hex_encode(header, share->header, HEADER_SIZE), "extranonce",
        hex_encode(extranonce, share->extranonce, share->extranonce_size));
    size_t size = json_dumpb(line, out, LINE_SIZE, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(line);
    if (size == 0 || size >= LINE_SIZE)
        return 0;
    out[size] = '\n';
    return size + 1;
}

void share_log_add(struct share_log *log, const char *pool, const struct share *share,
                   enum verdict verdict, const char *reason)
{
    if (!log)
        return;
    char line[LINE_SIZE];
    size_t size = encode(line, pool, share, verdict, reason);
    if (size == 0 || log->backlog_size + size > SHARE_LOG_BACKLOG) {
        struct error text;
        error_format(&text, "%s is too far behind, so shares are left out of it; check its disk",
                     log->path);
        if (log->dropped++ == 0)
            PUBLISH(clock_now(), EVENT_STORAGE_FAILED, log->path, text.message);
        return;
    }
    log->backlog = memory_resize(log->backlog, log->backlog_size + size);
    memcpy(log->backlog + log->backlog_size, line, size);
    log->backlog_size += size;
    if (!log->is_failing)
        start_append(log);
}

void share_log_retry(struct share_log *log)
{
    if (log && log->backlog_size)
        start_append(log);
}
