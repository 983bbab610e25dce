#include "daemon/blocks/block_disk.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/background.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"
#include "daemon/blocks/block_files.h"
#include "daemon/blocks/block_locks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    RETRY_TIME = 1000 /* milliseconds: soon after a disk is fixed, and no burden while it is not */
};

struct block_disk {
    uv_timer_t timer;
    char state_dir[CONFIG_PATH_SIZE];
    struct block_store *store; /* NULL once it is closed */
    unsigned references;       /* the timer's, and one for each task */
    bool has_loaded, is_loading, is_writing, is_failing;
    bool has_news; /* a block has changed since the last write began */
    bool is_syncing, wants_sync;
    int locks; /* of block_locks.h, or -1; it is the writing thread's */

    /* These are the thread's while `is_loading`. */
    struct block_list loaded;
    struct error trouble, load_error;
    bool was_loaded;
};

/* Copies of the blocks that one task writes. */
struct batch {
    struct block_disk *disk;
    bool is_last, was_written;
    struct error error;
    size_t count;
    struct found_block blocks[];
};

static void release(struct block_disk *disk)
{
    if (--disk->references > 0)
        return;
    if (disk->locks >= 0)
        close(disk->locks);
    free(disk);
}

/* Loads and writes share a queue, so that they keep their order. */
static void start_task(struct block_disk *disk, void (*run)(void *), void (*done)(void *),
                       void *context)
{
    disk->references++;
    background_run(disk->timer.loop, "storing found blocks", run, done, context);
}

static void sync_files(void *context)
{
    const struct block_disk *disk = context;
    block_files_sync(disk->state_dir);
}

static void start_sync(struct block_disk *disk);

static void after_sync(void *context)
{
    struct block_disk *disk = context;
    disk->is_syncing = false;
    if (disk->wants_sync)
        start_sync(disk);
    release(disk);
}

/* This has a queue of its own, so that the next block never waits for it. */
static void start_sync(struct block_disk *disk)
{
    disk->wants_sync = disk->is_syncing;
    if (disk->is_syncing)
        return;
    disk->is_syncing = true;
    disk->references++;
    background_run(disk->timer.loop, "syncing found blocks", sync_files, after_sync, disk);
}

static void set_locks(const struct batch *batch, bool is_locked)
{
    for (size_t i = 0; i < batch->count; i++)
        if (block_locks_is_due(&batch->blocks[i]) == is_locked)
            block_locks_set(batch->disk->locks, &batch->blocks[i], is_locked);
}

/* A block is locked before another process can read of it, and until its verdict is written. */
static void write_batch(void *context)
{
    struct batch *batch = context;
    struct block_disk *disk = batch->disk;
    if (disk->locks < 0)
        disk->locks = block_locks_open(disk->state_dir);
    set_locks(batch, true);
    batch->was_written =
        block_files_write(batch->blocks, batch->count, disk->state_dir, &batch->error);
    set_locks(batch, false);
}

static void tell_outcome(struct block_disk *disk, const struct batch *batch)
{
    struct error text;
    error_format(&text, "state: a found block, or a part of its record, is held in memory only: %s",
                 batch->error.message);
    if (!batch->was_written && !disk->is_failing)
        PUBLISH(clock_now(), EVENT_STORAGE_FAILED, BLOCK_FOLDER, text.message);
    if (batch->was_written && disk->is_failing)
        PUBLISH(clock_now(), EVENT_STORAGE_RECOVERED, BLOCK_FOLDER,
                "state: found blocks are being stored again");
    disk->is_failing = !batch->was_written;
}

static void on_timer(uv_timer_t *timer);

static void after_write(void *context)
{
    struct batch *batch = context;
    struct block_disk *disk = batch->disk;
    tell_outcome(disk, batch);
    for (struct found_block *copy = batch->blocks; copy < batch->blocks + batch->count; copy++) {
        char hash[HEX_SIZE(HASH_SIZE)];
        if (batch->is_last && found_block_is_waiting(copy) && !copy->is_data_saved)
            log_error("block %s is lost: no node has answered for it, and %s",
                      hex_encode_hash(hash, copy->share.hash), batch->error.message);
        free(copy->data);
        if (!disk->store)
            continue;
        struct found_block *block = block_store_find(disk->store, copy->share.hash);
        block->saving = 0;
        block->unsaved |= copy->saving;
        block->is_data_saved = copy->is_data_saved;
        block_store_release(disk->store, block, clock_now());
    }
    disk->is_writing = false;
    if (disk->store)
        uv_timer_start(&disk->timer, on_timer, disk->has_news ? 0 : RETRY_TIME, RETRY_TIME);
    start_sync(disk);
    free(batch);
    release(disk);
}

static void start_write(struct block_disk *disk, bool is_last)
{
    const struct block_list *list = &disk->store->list;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->blocks[i]->unsaved != 0;
    disk->has_news = false;
    if (!count)
        return;
    struct batch *batch = memory_new(sizeof *batch + count * sizeof *batch->blocks);
    batch->disk = disk;
    batch->is_last = is_last;
    for (size_t i = 0; i < list->count; i++) {
        struct found_block *block = list->blocks[i];
        if (!block->unsaved)
            continue;
        block->saving = block->unsaved;
        block->unsaved = 0;
        struct found_block *copy = &batch->blocks[batch->count++];
        *copy = *block;
        const struct block_data *data = block->data;
        copy->data = data ? block_data_new(data->url, data->work_id, data->hex) : NULL;
    }
    disk->is_writing = true;
    start_task(disk, write_batch, after_write, batch);
}

static void load(void *context)
{
    struct block_disk *disk = context;
    disk->was_loaded =
        block_files_open(&disk->loaded, disk->state_dir, &disk->trouble, &disk->load_error);
    block_list_trim(&disk->loaded);
}

static void after_load(void *context)
{
    struct block_disk *disk = context;
    disk->is_loading = false;
    disk->has_loaded = disk->was_loaded;
    if (disk->store) {
        if (disk->was_loaded ? *disk->trouble.message : disk->store->is_loading)
            log_warning("state: %s", (disk->was_loaded ? disk->trouble : disk->load_error).message);
        disk->store->is_loading = false;
        if (disk->was_loaded)
            block_store_load(disk->store, &disk->loaded, clock_now());
    }
    block_list_free(&disk->loaded);
    release(disk);
}

static void start_load(struct block_disk *disk)
{
    disk->is_loading = true;
    start_task(disk, load, after_load, disk);
}

static void on_timer(uv_timer_t *timer)
{
    struct block_disk *disk = timer->data;
    if (!disk->is_writing)
        start_write(disk, false);
    if (!disk->has_loaded && !disk->is_loading)
        start_load(disk);
}

/* The write begins once the loop has done what it is in the midst of, and so takes all of that. */
static void on_unsaved(void *context)
{
    struct block_disk *disk = context;
    disk->has_news = true;
    uv_timer_start(&disk->timer, on_timer, 0, RETRY_TIME);
}

struct block_disk *block_disk_open(uv_loop_t *loop, const char *state_dir,
                                   struct block_store *store)
{
    struct block_disk *disk = memory_new(sizeof *disk);
    snprintf(disk->state_dir, sizeof disk->state_dir, "%s", state_dir);
    disk->store = store;
    disk->references = 1;
    disk->locks = -1;
    store->disk = disk;
    store->save = on_unsaved;
    store->is_loading = true;
    uv_timer_init(loop, &disk->timer);
    disk->timer.data = disk;
    uv_timer_start(&disk->timer, on_timer, RETRY_TIME, RETRY_TIME);
    start_load(disk);
    return disk;
}

bool block_disk_has_loaded(const struct block_disk *disk)
{
    return disk->has_loaded;
}

static void on_closed(uv_handle_t *timer)
{
    release(timer->data);
}

void block_disk_close(struct block_disk *disk)
{
    /* A write that is under way and fails gets no second try, but for a block's data. */
    const struct block_list *list = &disk->store->list;
    for (size_t i = 0; i < list->count; i++)
        if (found_block_is_waiting(list->blocks[i]) && !list->blocks[i]->is_data_saved)
            list->blocks[i]->unsaved |= BLOCK_PART_FILE;
    start_write(disk, true);
    disk->store->save = NULL;
    disk->store = NULL;
    uv_close((uv_handle_t *)&disk->timer, on_closed);
}
