#include "daemon/blocks/totals/store.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/background.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"
#include "daemon/blocks/totals/folder.h"
#include "daemon/blocks/totals/share_log.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A crash loses this much of the totals at most, and flash memory bears the rate for years. */
    SAVE_SECONDS = 30,
    /* Mining starts after this long without the folder. It lets a disk spin up. */
    OPEN_SECONDS = 3,
};

struct store {
    uv_loop_t *loop;
    char queue[PATH_MAX + 64]; /* the name of its background tasks */
    struct share_log *shares;  /* NULL while there is none */
    struct lifetime total;     /* what is saved, being saved and unsaved */
    struct lifetime unsaved;   /* but for what is being saved */
    double seconds_waited;     /* since a save began */
    uint64_t blocks;
    bool knows_blocks;
    bool is_opening, is_saving, wants_save, is_failing, is_closing;

    /* The background thread owns these while `is_saving`. */
    struct folder folder;
    struct lifetime being_saved;
    uint64_t blocks_being_saved;
    bool is_saving_blocks, was_saved;
    struct error error;
};

/* Logs what has changed about the folder. */
static void tell_outcome(struct store *store, bool succeeded)
{
    if (*store->folder.notice.message)
        log_warning("state: %s", store->folder.notice.message);
    *store->folder.notice.message = '\0';
    if (!succeeded && !store->is_failing) {
        struct error text;
        error_format(&text, "state: %s; mining goes on, with the totals in memory only",
                     store->error.message);
        PUBLISH(clock_now(), EVENT_STORAGE_FAILED, store->folder.path, text.message);
    }
    if (succeeded && store->is_failing)
        PUBLISH(clock_now(), EVENT_STORAGE_RECOVERED, store->folder.path,
                "state: the totals are being saved again");
    store->is_failing = !succeeded;
}

static void save(void *context)
{
    struct store *store = context;
    store->was_saved =
        folder_add(&store->folder, &store->being_saved,
                   store->is_saving_blocks ? &store->blocks_being_saved : NULL, &store->error);
}

static void after_save(void *context);

/* One save runs at a time, so a disk that hangs holds one thread, and nothing piles up. */
static void start_save(struct store *store)
{
    store->wants_save = store->is_saving;
    if (store->is_saving)
        return;
    store->is_saving = true;
    store->being_saved = store->unsaved;
    store->blocks_being_saved = store->blocks;
    store->is_saving_blocks = store->knows_blocks;
    store->unsaved = (struct lifetime){0};
    store->seconds_waited = 0;
    background_run(store->loop, store->queue, save, after_save, store);
}

static void after_save(void *context)
{
    struct store *store = context;
    store->is_saving = false;
    tell_outcome(store, store->was_saved);
    if (!store->was_saved)
        lifetime_add(&store->unsaved, &store->being_saved);
    store->total = store->folder.saved;
    lifetime_add(&store->total, &store->unsaved);
    if (store->knows_blocks)
        store->total.blocks = store->blocks;

    if (store->wants_save) {
        start_save(store);
    } else if (store->is_closing) {
        folder_unlock(&store->folder);
        free(store);
    }
}

static void load(void *context)
{
    struct store *store = context;
    folder_load(&store->folder, &store->error);
}

/* A save follows each load, so that any trouble shows at the start. */
static void after_load(void *context)
{
    struct store *store = context;
    store->is_saving = false;
    lifetime_add(&store->total, &store->folder.saved);
    if (!store->is_opening || !store->folder.is_taken)
        start_save(store);
}

struct store *store_open(uv_loop_t *loop, const char *state_dir, bool is_shared,
                         struct error *error)
{
    struct store *store = memory_new(sizeof *store);
    store->loop = loop;
    snprintf(store->queue, sizeof store->queue, "reading or writing the state folder %s",
             state_dir);
    folder_init(&store->folder, state_dir, is_shared);
    store->is_opening = store->is_saving = true;
    background_run(loop, store->queue, load, after_load, store);
    background_wait(store->queue, OPEN_SECONDS);
    store->is_opening = false;
    if (!store->is_saving) {
        *error = store->error;
        free(store);
        return NULL;
    }
    return store;
}

void store_set_share_log(struct store *store, const char *path)
{
    if (*path && store->shares) {
        store->shares = share_log_move(store->shares, path);
    } else if (*path) {
        store->shares = share_log_open(store->loop, path);
    } else if (store->shares) {
        share_log_close(store->shares);
        store->shares = NULL;
    }
}

static void count(struct store *store, const struct lifetime *more)
{
    lifetime_add(&store->total, more);
    lifetime_add(&store->unsaved, more);
}

void store_add_share(struct store *store, const char *pool, const struct share *share,
                     enum verdict verdict, const char *reason)
{
    const struct lifetime more = {
        .accepted = verdict == VERDICT_ACCEPTED,
        .rejected = verdict == VERDICT_REJECTED,
        .stale = verdict == VERDICT_STALE,
        .best_share = target_difficulty(share->hash),
    };
    bool is_notable = more.best_share > store->total.best_share;
    count(store, &more);
    if (is_notable)
        start_save(store);
    if (store->shares)
        share_log_add(store->shares, pool, share, verdict, reason);
}

void store_set_blocks(struct store *store, uint64_t blocks)
{
    bool has_changed = blocks != (store->knows_blocks ? store->blocks : store->total.blocks);
    store->blocks = store->total.blocks = blocks;
    store->knows_blocks = true;
    if (has_changed)
        start_save(store);
}

void store_add_progress(struct store *store, double seconds, double hashes)
{
    count(store, &(struct lifetime){.seconds = seconds, .hashes = hashes});
    store->seconds_waited += seconds;
    if (store->seconds_waited >= SAVE_SECONDS)
        start_save(store);
    if (store->shares)
        share_log_retry(store->shares);
}

const struct lifetime *store_lifetime(const struct store *store)
{
    return &store->total;
}

void store_close(struct store *store)
{
    store_set_share_log(store, "");
    store->is_closing = true;
    start_save(store);
}
