/* Files. These functions block: in the daemon, call them through daemon/base/background.h. */
#pragma once

#include "common/error.h"

#include <stddef.h>

/* Returns a stream, which the caller closes. It fails on a FIFO that nobody opens for writing
 * within two seconds. After a failure errno says why, such as ENOENT for a missing file. */
FILE *file_open_to_read(const char *path, struct error *error);

/* Returns the contents with a NUL after them, which the caller frees. It fails as the last does,
 * and with EFBIG above `limit` bytes. */
char *file_read(const char *path, size_t limit, size_t *size, struct error *error);

/* Replaces the file atomically and durably: a crash leaves the old contents or the new. */
bool file_replace(const char *path, const void *data, size_t size, struct error *error);

/* Appends whole lines, and makes the file if need be. It is opened anew each time, so it may be
 * rotated unannounced. A last line that was left unfinished is ended first. Returns 0 or an errno;
 * either way `written` is how many bytes went in, which are whole lines. Nothing is synced. */
int file_append_lines(const char *path, const char *lines, size_t size, size_t *written);

/* Waits until a file or a folder is on the disk. Returns 0 or an errno. */
int file_sync(const char *path);

/* Waits for an exclusive lock on the file, which it makes if need be. Closing the result releases
 * the lock. It returns -1 if the file cannot be opened. */
int file_lock(const char *path);

/* Returns "PATH.LABEL-N", with the lowest N from 1 that no file has. The caller frees it. */
char *file_unused_name(const char *path, const char *label);

/* Makes the folder and its parents, as `mkdir -p` does. New folders have mode 0750. */
bool file_make_folders(const char *path, struct error *error);
