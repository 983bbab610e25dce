#include "daemon/report/notify/notice_file.h"

#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "daemon/base/background.h"
#include "daemon/base/log.h"
#include "daemon/blocks/totals/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FILE_FORMAT = 1,
    MAX_FILE_SIZE = 16 << 20, /* twice what eight full outboxes of the longest notices take */
    RETRY_SECONDS = 10,       /* a full disk is seldom fixed sooner */
};

#define QUEUE "keeping notices in the state folder"

struct notice_file {
    uv_loop_t *loop;
    char *path;
    void (*loaded)(void *context, json_t *contents);
    void *context;
    json_t *wanted; /* the latest contents */
    bool is_busy, is_behind, is_closed;
    double retry_at; /* 0 unless the last write failed */

    /* These are the background task's while `is_busy`. */
    json_t *read;
    char *text;
    bool is_foreign; /* the file is there but was not understood, so it is never replaced */
    struct error error;
};

static void read_file(void *context)
{
    struct notice_file *file = context;
    size_t size;
    char *text = file_read(file->path, MAX_FILE_SIZE, &size, &file->error);
    if (!text) {
        if (errno == ENOENT || errno == ENOTDIR)
            file->error = (struct error){""};
        file->is_foreign = *file->error.message;
        return;
    }
    json_t *root = json_loadb(text, size, 0, NULL), *webhooks = json_object_get(root, "webhooks");
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format == FILE_FORMAT && json_is_object(webhooks)) {
        file->read = json_incref(webhooks);
    } else if (format > FILE_FORMAT) {
        file->is_foreign = true;
        error_format(&file->error, "%s has a newer format; upgrade hashwarp", file->path);
    } else {
        error_format(&file->error, "it is not a list of notices");
        file->is_foreign = !folder_set_aside(file->path, &file->error, &file->error);
    }
    json_decref(root);
    free(text);
}

static void write_file(void *context)
{
    struct notice_file *file = context;
    if (file->text && file_replace(file->path, file->text, strlen(file->text), &file->error))
        file->error = (struct error){""};
}

static void on_written(void *context);

/* Starts the write that is due, if any, and frees a closed file that has none. */
static void advance(struct notice_file *file)
{
    if (file->is_busy)
        return;
    if (file->is_behind && !file->is_foreign) {
        json_t *root = json_pack("{s:i, s:O}", "format", FILE_FORMAT, "webhooks", file->wanted);
        file->text = json_dumps(root, JSON_COMPACT);
        json_decref(root);
        file->is_behind = false;
        file->is_busy = true;
        background_run(file->loop, QUEUE, write_file, on_written, file);
    } else if (file->is_closed) {
        json_decref(file->wanted);
        free(file->path);
        free(file);
    }
}

static void on_written(void *context)
{
    struct notice_file *file = context;
    if (*file->error.message && file->retry_at == 0)
        log_warning("%s; a restart would lose the notices that wait", file->error.message);
    file->retry_at = *file->error.message ? clock_now() + RETRY_SECONDS : 0;
    free(file->text);
    file->is_busy = false;
    advance(file);
}

static void on_read(void *context)
{
    struct notice_file *file = context;
    if (*file->error.message)
        log_warning("%s%s", file->error.message,
                    file->is_foreign ? "; notices will not survive a restart" : "");
    file->wanted = file->read ? file->read : json_object();
    json_t *contents = json_incref(file->wanted);
    if (!file->is_closed)
        file->loaded(file->context, contents);
    json_decref(contents);
    file->is_busy = false;
    advance(file);
}

struct notice_file *notice_file_open(uv_loop_t *loop, const char *state_dir,
                                     void (*loaded)(void *context, json_t *contents), void *context)
{
    struct notice_file *file = memory_new(sizeof *file);
    *file = (struct notice_file){.loop = loop,
                                 .path = memory_format("%s/notices.json", state_dir),
                                 .loaded = loaded,
                                 .context = context,
                                 .is_busy = true};
    background_run(loop, QUEUE, read_file, on_read, file);
    return file;
}

void notice_file_save(struct notice_file *file, json_t *contents)
{
    file->is_behind |= !json_equal(contents, file->wanted);
    json_decref(file->wanted);
    file->wanted = contents;
    advance(file);
}

void notice_file_tick(struct notice_file *file, double now)
{
    if (file->retry_at > 0 && now >= file->retry_at && !file->is_busy) {
        file->is_behind = true;
        advance(file);
    }
}

void notice_file_close(struct notice_file *file)
{
    file->is_closed = true;
    file->is_behind |= file->retry_at > 0;
    advance(file);
}
