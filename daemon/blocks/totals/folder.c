#include "daemon/blocks/totals/folder.h"

#include "common/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FILE_PATH_SIZE = PATH_MAX + 64,
};

void folder_init(struct folder *folder, const char *path, bool is_shared)
{
    *folder = (struct folder){.lock = -1, .is_shared = is_shared};
    snprintf(folder->path, sizeof folder->path, "%s", path);
}

void folder_unlock(struct folder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
    folder->lock = -1;
}

/* A kill in the middle of file_replace leaves its temporary file. In a shared folder, only that of
 * the totals is sure not to be another process's, as we have the turn. */
static void remove_leftovers(const struct folder *folder)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strstr(entry->d_name, folder->is_shared ? LIFETIME_FILE ".tmp-" : ".json.tmp-"))
            unlinkat(folder->lock, entry->d_name, 0);
    closedir(listing);
}

/* It is false also when the folder has since been removed, or mounted over. */
static bool is_locked(const struct folder *folder)
{
    struct stat held, named;
    return folder->lock >= 0 && fstat(folder->lock, &held) == 0 &&
           stat(folder->path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

/* A daemon's lock keeps out every process but the shared ones of the folder's owner. Another
 * user's, such as root's beside the service, would leave files that the daemon cannot open. */
static bool take_lock(const struct folder *folder)
{
    struct stat status;
    return flock(folder->lock, (folder->is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ||
           (folder->is_shared && errno == EWOULDBLOCK && fstat(folder->lock, &status) == 0 &&
            status.st_uid == geteuid());
}

/* Locking the folder itself needs no room on the disk, and leaves nothing behind to go stale. */
static bool lock(struct folder *folder, struct error *error)
{
    folder_unlock(folder);
    folder->is_taken = false;
    if (!file_make_folders(folder->path, error))
        return false;
    folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock >= 0 && take_lock(folder))
        return true;
    int cause = errno;
    folder_unlock(folder);
    folder->is_taken = cause == EWOULDBLOCK;
    if (folder->is_taken)
        return error_set(error,
                         "another hashwarp is using the state folder %s; stop it, or give this one "
                         "its own with state_dir or --state-dir",
                         folder->path);
    return error_set(error, "cannot lock %s: %s", folder->path, strerror(cause));
}

bool folder_set_aside(const char *path, struct error *notice, struct error *error)
{
    char aside[FILE_PATH_SIZE + 32];
    unsigned number = 0;
    do
        snprintf(aside, sizeof aside, "%s.corrupt-%u", path, ++number);
    while (access(aside, F_OK) == 0);
    if (rename(path, aside) != 0)
        return error_set(error, "%s is corrupt (%s) and cannot be set aside: %s", path,
                         error->message, strerror(errno));
    error_format(notice, "%s is corrupt (%s); it is kept as %s, and a new one is begun", path,
                 error->message, aside);
    return true;
}

static char *totals_path(char out[FILE_PATH_SIZE], const struct folder *folder)
{
    snprintf(out, FILE_PATH_SIZE, "%s/" LIFETIME_FILE, folder->path);
    return out;
}

/* Locks the folder unless that is done, and waits until no other process is at the totals. A folder
 * that has no room for the turn's file has none for the totals either, so that is no failure. */
static bool begin_turn(struct folder *folder, int *turn, struct error *error)
{
    bool was_locked = is_locked(folder);
    *turn = -1;
    if (!was_locked && !lock(folder, error))
        return false;
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/lifetime.lock", folder->path);
    *turn = file_lock(path);
    if (!was_locked)
        remove_leftovers(folder);
    return true;
}

static void end_turn(int turn)
{
    if (turn >= 0)
        close(turn);
}

static bool read_totals(struct folder *folder, struct error *error)
{
    char path[FILE_PATH_SIZE];
    size_t size;
    char *text = file_read(totals_path(path, folder), LIFETIME_MAX_SIZE, &size, error);
    if (!text)
        return errno == ENOENT ||
               (errno == EFBIG && folder_set_aside(path, &folder->notice, error));
    enum lifetime_result result = lifetime_decode(&folder->saved, text, size, error);
    free(text);
    if (result == LIFETIME_TOO_NEW)
        return error_set(error, "%s is left as it is: %s; upgrade hashwarp, or move the file away",
                         path, error->message);
    return result == LIFETIME_DECODED || folder_set_aside(path, &folder->notice, error);
}

static bool write_sum(struct folder *folder, const struct lifetime *more, const uint64_t *blocks,
                      struct error *error)
{
    struct lifetime sum = folder->saved;
    lifetime_add(&sum, more);
    if (blocks)
        sum.blocks = *blocks;
    char path[FILE_PATH_SIZE], *text = lifetime_encode(&sum);
    bool written = file_replace(totals_path(path, folder), text, strlen(text), error);
    free(text);
    if (written)
        folder->saved = sum;
    return written;
}

bool folder_load(struct folder *folder, struct error *error)
{
    int turn;
    bool is_loaded = begin_turn(folder, &turn, error) && read_totals(folder, error);
    end_turn(turn);
    return is_loaded;
}

bool folder_add(struct folder *folder, const struct lifetime *more, const uint64_t *blocks,
                struct error *error)
{
    int turn;
    bool is_added = begin_turn(folder, &turn, error) && read_totals(folder, error) &&
                    write_sum(folder, more, blocks, error);
    end_turn(turn);
    return is_added;
}
