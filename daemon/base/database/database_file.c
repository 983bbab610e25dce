#include "daemon/base/database/database_file.h"

#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "daemon/base/database/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Formats 1 and 2 were plain files. */
#define SCHEMA_VERSION 3

void database_file_init(struct database_file *file, const char *state_dir, bool is_shared)
{
    *file = (struct database_file){.lock = -1, .is_shared = is_shared};
    snprintf(file->folder, sizeof file->folder, "%s", state_dir);
    snprintf(file->path, sizeof file->path, "%s/" DATABASE_NAME, file->folder);
    randombytes_buf(&file->run, sizeof file->run);
    file->run &= INT64_MAX / 2;
}

/* A process shows that it lives by locking the byte of the folder at the offset of its number. */
static struct flock byte_of(int64_t run, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = run, .l_len = 1};
}

static void this_run(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    const struct database_file *file = sqlite3_user_data(call);
    sqlite3_result_int64(call, file->run);
}

static void is_running(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct database_file *file = sqlite3_user_data(call);
    struct flock byte = byte_of(sqlite3_value_int64(arguments[0]), F_WRLCK);
    bool is_locked = fcntl(file->lock, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
    sqlite3_result_int(call, is_locked || byte.l_start == file->run);
}

/* A daemon's lock keeps out every process but the one-off runs of the folder's owner. Another
 * user's, such as root's beside the service, would leave files that the daemon cannot open. */
static bool take_lock(const struct database_file *file, int folder)
{
    struct stat status;
    return flock(folder, (file->is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ||
           (file->is_shared && errno == EWOULDBLOCK && fstat(folder, &status) == 0 &&
            status.st_uid == geteuid());
}

static void unlock(struct database_file *file)
{
    if (file->lock >= 0)
        close(file->lock);
    file->lock = -1;
}

/* It is false also when the folder has since been removed, or mounted over. */
static bool is_locked(const struct database_file *file)
{
    struct stat held, named;
    return file->lock >= 0 && fstat(file->lock, &held) == 0 && stat(file->folder, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* Locking the folder itself needs no room on the disk, and leaves nothing behind to go stale. */
bool database_file_lock(struct database_file *file)
{
    if (is_locked(file))
        return true;
    unlock(file);
    if (!file_make_folders(file->folder, &file->error))
        return false;
    file->lock = open(file->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file->lock >= 0 && take_lock(file, file->lock)) {
        struct flock byte = byte_of(file->run, F_RDLCK);
        fcntl(file->lock, F_OFD_SETLK, &byte);
        return true;
    }
    int cause = errno;
    unlock(file);
    file->is_taken = cause == EWOULDBLOCK;
    if (!file->is_taken)
        return error_set(&file->error, "cannot lock %s: %s", file->folder, strerror(cause));
    return error_set(&file->error,
                     "another hashwarp is using the state folder %s; stop it, or give this one its "
                     "own with state_dir or --state-dir",
                     file->folder);
}

bool database_file_fail(struct database_file *file)
{
    return error_set(&file->error, "cannot use %s: %s", file->path, file->sql.error.message);
}

bool database_file_is_open(struct database_file *file)
{
    int has_moved = 0;
    if (file->sql.handle)
        sqlite3_file_control(file->sql.handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return file->sql.handle && !has_moved;
}

/* The version is 0 while the database has no tables. */
static bool read_version(struct sql *sql, json_int_t *version)
{
    return sql_integer(sql, "PRAGMA user_version", NULL, version) &&
           (*version <= SCHEMA_VERSION ||
            error_set(&sql->error, "a later release wrote it, so it is left as it is; upgrade "
                                   "hashwarp, or move the file away"));
}

/* Another process may have made the tables since we read the version. If it now holds the write
 * lock for a long import, our wait for the lock times out. That is no failure if the tables exist.
 */
static bool make_tables(struct sql *sql)
{
    char *stamp = memory_format("PRAGMA user_version = %d", SCHEMA_VERSION);
    json_int_t version;
    bool is_made = sql_run(sql, "BEGIN IMMEDIATE", NULL) && read_version(sql, &version) &&
                   (version || (sql_run_script(sql, database_schema) && sql_run(sql, stamp, NULL)));
    free(stamp);
    return sql_end_transaction(sql, is_made) ||
           (sql->code == SQLITE_BUSY && read_version(sql, &version) && version);
}

/* With a write-ahead log, a commit costs one fsync and no reader holds up the writer. But its index
 * is shared memory, so two machines that used it over a network would corrupt the database. */
static bool choose_journal(struct database_file *file)
{
    static const uint32_t networked[] = {
        0x00006969, /* NFS */
        0xfe534d42, /* SMB2 */
        0xff534d42, /* CIFS */
        0x00c36400, /* Ceph */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
    };
    const char *pragma = "PRAGMA journal_mode = WAL";
    struct statfs system = {0};
    statfs(file->folder, &system);
    for (size_t i = 0; i < COUNT_OF(networked); i++)
        if ((uint32_t)system.f_type == networked[i])
            pragma = "PRAGMA journal_mode = TRUNCATE";
    /* When two processes change the mode at once, SQLite fails one of them without waiting. */
    double deadline = clock_now() + file->sql.patience;
    for (; !sql_run(&file->sql, pragma, NULL); usleep(10000))
        if (file->sql.code != SQLITE_BUSY || clock_now() > deadline)
            return false;
    return true;
}

static void add_functions(struct database_file *file)
{
    sqlite3 *handle = file->sql.handle;
    sqlite3_create_function(handle, "this_run", 0, SQLITE_UTF8, file, this_run, NULL, NULL);
    sqlite3_create_function(handle, "is_running", 1, SQLITE_UTF8, file, is_running, NULL, NULL);
}

bool database_file_open(struct database_file *file)
{
    /* A commit is on the disk before it counts. A large one does not leave a large log behind. */
    static const char settings[] = "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8388608";
    struct sql *sql = &file->sql;
    json_int_t version;
    sql_close(sql);
    sql->code = SQLITE_OK;
    if (!database_file_lock(file))
        return false;
    if (!sql_open(sql, file->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) ||
        !read_version(sql, &version) || !choose_journal(file) || !sql_run_script(sql, settings) ||
        !(version || make_tables(sql))) {
        sql_close(sql);
        return database_file_fail(file);
    }
    add_functions(file);
    return true;
}

static bool copy_database(struct sql *to, const struct sql *from)
{
    sqlite3_backup *backup = sqlite3_backup_init(to->handle, "main", from->handle, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE || error_set(&to->error, "%s", sqlite3_errstr(result));
}

/* SQLite opens the file read-only if it must. Otherwise it can undo a commit that a kill left. */
bool database_file_read(struct database_file *file, bool as_copy)
{
    struct sql *sql = &file->sql;
    json_int_t version = 0;
    bool is_missing = access(file->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
    bool is_open = is_missing || (sql_open(sql, file->path, SQLITE_OPEN_READWRITE) &&
                                  read_version(sql, &version));
    if (is_open && (as_copy || !version)) {
        struct sql stored = {.handle = sql->handle};
        is_open = sql_open(sql, "", SQLITE_OPEN_READWRITE) &&
                  (version ? copy_database(sql, &stored) : make_tables(sql));
        sql_close(&stored);
    }
    if (is_open)
        add_functions(file);
    return is_open || database_file_fail(file);
}

bool database_file_is_corrupt(const struct database_file *file)
{
    return file->sql.code == SQLITE_CORRUPT || file->sql.code == SQLITE_NOTADB;
}

/* The journal goes first, since SQLite deletes one that it finds beside a new database. */
bool database_file_set_aside(struct database_file *file, struct error *notice)
{
    static const char *const endings[] = {"-journal", "-wal", "-shm", ""};
    sql_close(&file->sql);
    int lock = file_lock(file->path), cause = 0; /* so that no two processes choose one name */
    char *aside = file_unused_name(file->path, "corrupt");
    for (size_t i = 0; i < COUNT_OF(endings) && !cause; i++) {
        char *from = memory_format("%s%s", file->path, endings[i]);
        char *to = memory_format("%s%s", aside, endings[i]);
        cause = rename(from, to) == 0 || errno == ENOENT ? 0 : errno;
        free(from);
        free(to);
    }
    if (cause)
        error_format(&file->error, "%s is corrupt and cannot be set aside: %s", file->path,
                     strerror(cause));
    else
        error_format(notice, "%s is corrupt (%s); it is kept as %s, and a new one is begun",
                     file->path, file->sql.error.message, aside);
    free(aside);
    if (lock >= 0)
        close(lock);
    return !cause;
}

void database_file_close(struct database_file *file)
{
    sql_close(&file->sql);
    unlock(file);
}
