/* The state folder: its lock, the lifetime totals and the share log. Trouble with the disk is
 * logged, and never stops mining. Only store_open waits for the disk, and not for long. */
#pragma once

#include "common/error.h"
#include "daemon/blocks/totals/lifetime.h"
#include "daemon/mining/job.h"
#include "daemon/mining/verdict.h"

#include <uv.h>

/* Locks the folder and reads its totals. It fails only when another daemon holds the folder, which
 * folder.h allows where it `is_shared`. If the disk has not answered after three seconds it returns
 * all the same, and the totals follow later. */
struct store *store_open(uv_loop_t *loop, const char *state_dir, bool is_shared,
                         struct error *error);

/* Starts, moves or (with "") ends the share log. Call it at the start and at each reload. */
void store_set_share_log(struct store *store, const char *path);

/* Adds to the totals and to the share log. A new best share is saved at once.
 * `reason` may be NULL. */
void store_add_share(struct store *store, const char *pool, const struct share *share,
                     enum verdict verdict, const char *reason);

/* Sets the total of blocks, which follows their records, and saves it if it has changed. */
void store_set_blocks(struct store *store, uint64_t blocks);

/* Adds time and hashes to the totals, about once a second, and saves them now and then. */
void store_add_progress(struct store *store, double seconds, double hashes);

/* Returns the totals, saved or not. The pointer lasts as long as the store. */
const struct lifetime *store_lifetime(const struct store *store);

/* Saves what is unsaved, and unlocks. The loop runs until that is done, which on a disk that hangs
 * is never: the caller needs a deadline. */
void store_close(struct store *store);
