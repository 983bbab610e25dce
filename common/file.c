#include "common/file.h"

#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A writer that was started beside us, as by a shell, has opened its end long before this. */
    FIFO_PATIENCE_MILLISECONDS = 2000
};

static bool fail(struct error *error, const char *verb, const char *path, int cause)
{
    error_format(error, "cannot %s %s: %s", verb, path, strerror(cause));
    errno = cause;
    return false;
}

/* A plain open of a FIFO would wait for a writer for ever, even after the FIFO has been removed. */
FILE *file_open_to_read(const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (!file) {
        fail(error, "read", path, errno);
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    int events = poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, FIFO_PATIENCE_MILLISECONDS);
    fcntl(descriptor, F_SETFL, 0);
    if (events > 0 || ungetc(getc(file), file) != EOF)
        return file;
    fclose(file);
    error_format(error, "cannot read %s: it is a FIFO or a device that nothing writes to", path);
    errno = ENXIO;
    return NULL;
}

char *file_read(const char *path, size_t limit, size_t *size, struct error *error)
{
    FILE *file = file_open_to_read(path, error);
    if (!file)
        return NULL;
    /* The size is not asked for first, since pipes and /proc do not tell it. */
    char *data = NULL;
    size_t capacity = 0;
    for (*size = 0; *size == capacity && *size <= limit;) {
        capacity = 2 * capacity + 4096;
        data = memory_resize(data, capacity + 1);
        *size += fread(data + *size, 1, capacity - *size, file);
    }
    int cause = errno;
    bool failed = ferror(file);
    fclose(file);
    if (!failed && *size <= limit) {
        data[*size] = '\0';
        return data;
    }
    free(data);
    if (failed) {
        fail(error, "read", path, cause);
    } else {
        error_format(error, "%s is larger than the limit of %zu bytes", path, limit);
        errno = EFBIG;
    }
    return NULL;
}

/* Returns how many bytes were written. If that is not all of them, errno says why. */
static size_t write_all(int descriptor, const char *data, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, data + done, size - done));
        if (written < 0)
            break;
        done += (size_t)written;
    }
    return done;
}

int file_sync(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int cause = file >= 0 && fsync(file) == 0 ? 0 : errno;
    if (file >= 0)
        close(file);
    return cause;
}

bool file_replace(const char *path, const void *data, size_t size, struct error *error)
{
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.tmp-XXXXXX", path) >= (int)sizeof temporary)
        return fail(error, "write", path, ENAMETOOLONG);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return fail(error, "write", path, errno);
    bool written = fchmod(file, 0640) == 0 && write_all(file, data, size) == size &&
                   fsync(file) == 0 && rename(temporary, path) == 0;
    int cause = errno;
    close(file);
    if (!written) {
        unlink(temporary);
        return fail(error, "write", path, cause);
    }
    /* The new name lasts once its folder is on disk. Some file systems cannot say so. */
    file_sync(dirname(temporary));
    return true;
}

static bool ends_within_a_line(const char *path, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return false;
    char last = '\n';
    int reader = open(path, O_RDONLY | O_CLOEXEC);
    bool is_torn = pread(reader, &last, 1, status.st_size - 1) == 1 && last != '\n';
    if (reader >= 0)
        close(reader);
    return is_torn;
}

/* Takes back the part of a line that a full disk let in, unless the file has changed since. */
static bool take_back(int file, size_t size)
{
    struct stat status;
    off_t end = lseek(file, 0, SEEK_CUR);
    return fstat(file, &status) == 0 && status.st_size == end &&
           ftruncate(file, end - (off_t)size) == 0;
}

static int append_lines(const char *path, int file, const char *lines, size_t size, size_t *written)
{
    if (ends_within_a_line(path, file) && write(file, "\n", 1) < 0)
        return errno;
    size_t done = *written = write_all(file, lines, size);
    if (done == size)
        return 0;
    int cause = errno;
    const char *last_end = memrchr(lines, '\n', done);
    *written = last_end ? (size_t)(last_end - lines) + 1 : 0;
    if (*written < done)
        take_back(file, done - *written);
    return cause;
}

int file_append_lines(const char *path, const char *lines, size_t size, size_t *written)
{
    *written = 0;
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0640);
    if (file < 0)
        return errno;
    int cause = append_lines(path, file, lines, size, written);
    close(file);
    return cause;
}

int file_lock(const char *path)
{
    int file = open(path, O_RDONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0640);
    if (file >= 0)
        TEMP_FAILURE_RETRY(flock(file, LOCK_EX));
    return file;
}

char *file_unused_name(const char *path, const char *label)
{
    for (unsigned number = 1;; number++) {
        char *name = memory_format("%s.%s-%u", path, label, number);
        if (access(name, F_OK) != 0)
            return name;
        free(name);
    }
}

bool file_make_folders(const char *path, struct error *error)
{
    char part[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof part)
        return fail(error, "create", path, ENAMETOOLONG);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        memcpy(part, path, end);
        part[end] = '\0';
        struct stat status;
        if (stat(part, &status) == 0 && !S_ISDIR(status.st_mode))
            return fail(error, "create", path, ENOTDIR);
        if (mkdir(part, 0750) != 0 && errno != EEXIST)
            return fail(error, "create", part, errno);
    }
    return true;
}
