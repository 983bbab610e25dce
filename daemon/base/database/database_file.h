/* hashwarp.db in the state folder: the folder's lock, the schema and its version, and what is done
 * about a corrupt file. Everything here blocks. */
#pragma once

#include "daemon/base/database/sql.h"

#include <limits.h>

#define DATABASE_NAME "hashwarp.db"

/* Set it up with database_file_init. Its functions fail with the whole reason in `error`. */
struct database_file {
    char folder[PATH_MAX], path[PATH_MAX + sizeof DATABASE_NAME];
    bool is_shared; /* other processes may use the folder too */
    bool is_taken;  /* the last attempt to lock the folder met another process's lock */
    int lock;       /* a descriptor of the folder, or -1 */
    int64_t run;    /* this process's number in the tables */
    struct sql sql;
    struct error error;
};

void database_file_init(struct database_file *file, const char *state_dir, bool is_shared);

/* Makes and locks the folder. */
bool database_file_lock(struct database_file *file);

/* Returns whether the database is open, and has not been removed or replaced since. */
bool database_file_is_open(struct database_file *file);

/* Locks the folder and opens the database for writing. It makes a new one if there is none. */
bool database_file_open(struct database_file *file);

/* Opens the database only to read it, and takes no lock. Where there is none, or with `as_copy`, it
 * opens a temporary one with the same contents, which may be written. */
bool database_file_read(struct database_file *file, bool as_copy);

/* Turns the failure of a statement into the file's `error`, and returns false. */
bool database_file_fail(struct database_file *file);

/* Returns whether the last failure showed that the database is corrupt. */
bool database_file_is_corrupt(const struct database_file *file);

/* Closes and renames a corrupt database, and says so in `notice`. */
bool database_file_set_aside(struct database_file *file, struct error *notice);

/* Closes the database and unlocks the folder. */
void database_file_close(struct database_file *file);
