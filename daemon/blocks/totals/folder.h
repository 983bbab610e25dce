/* The state folder on disk: its lock and the file of totals. Everything here blocks. */
#pragma once

#include "daemon/blocks/totals/lifetime.h"

#include <limits.h>

struct folder {
    char path[PATH_MAX];
    int lock; /* a descriptor of the folder itself, or -1 */
    bool is_shared;
    bool is_taken;         /* the last attempt met another process's lock */
    struct lifetime saved; /* as last read or written */
    struct error notice;   /* what the operator should hear of a success; the caller clears it */
};

/* Sets the struct up for `path`, and touches no file yet. */
void folder_init(struct folder *folder, const char *path, bool is_shared);

/* Makes and locks the folder unless that is done, and reads `saved`. A corrupt file is set aside.
 * Without a file, `saved` stays as it is. */
bool folder_load(struct folder *folder, struct error *error);

/* Loads, adds and writes, so that a file which cannot be read is never replaced. `blocks`,
 * unless it is NULL, takes the place of that total. */
bool folder_add(struct folder *folder, const struct lifetime *more, const uint64_t *blocks,
                struct error *error);

/* Renames a corrupt file, and says so in `notice`. `error` comes in with what is wrong with it. */
bool folder_set_aside(const char *path, struct error *notice, struct error *error);

/* Releases the lock, if it is held. */
void folder_unlock(struct folder *folder);
