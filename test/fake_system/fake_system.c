/* A library for LD_PRELOAD that makes calls to a disk or a resolver hang or fail, on a test's word:
 * see test/support/fake_system.py. Its settings are symbolic links in the folder $FAKE_SYSTEM,
 * since a link is read without a descriptor and without any call that is wrapped here. */
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/magic.h>
#include <netdb.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

struct text {
    char bytes[PATH_MAX];
};

static const char *folder;

/* A sanitizer makes calls while it starts, before this runs and before libc can be used. */
__attribute__((constructor)) static void find_folder(void)
{
    folder = getenv("FAKE_SYSTEM");
}

static struct text read_link(const char *path)
{
    struct text target = {""};
    int saved = errno;
    if (readlink(path, target.bytes, sizeof target.bytes - 1) < 0)
        errno = saved;
    return target;
}

static struct text path_of(const char *name, const char *ending)
{
    struct text path;
    snprintf(path.bytes, sizeof path.bytes, "%s/%s%s", folder, name, ending);
    return path;
}

static struct text setting(const char *name)
{
    return read_link(path_of(name, "").bytes);
}

/* Hangs for as long as the setting `name` is part of `subject`, and leaves a mark that it did. */
static void hang_on(const char *name, const char *subject)
{
    for (bool is_marked = false; folder; usleep(10000)) {
        struct text part = setting(name);
        if (!*part.bytes || !strstr(subject, part.bytes))
            return;
        is_marked = is_marked || symlink(subject, path_of(name, ".reached").bytes) == 0;
    }
}

static void hang_on_path(const char *call, const char *path)
{
    hang_on(call, path);
    hang_on("disk", path);
}

static struct text path_behind(int descriptor)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return read_link(link);
}

static void hang_on_descriptor(const char *call, int descriptor)
{
    hang_on_path(call, path_behind(descriptor).bytes);
}

static bool is_set_for(const char *name, const char *path)
{
    struct text part = folder ? setting(name) : (struct text){""};
    return *part.bytes && strstr(path, part.bytes);
}

/* Returns whether a call is to fail, and then sets errno to `cause`. */
static bool fails(const char *name, int descriptor, int cause)
{
    if (!is_set_for(name, path_behind(descriptor).bytes))
        return false;
    errno = cause;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name):
 * two arguments are lists, and the names that libc gives its parameters are reserved. */

/* The call's first parameter is named `subject`, and is a path or a descriptor. */
#define WRAP(type, name, parameters, arguments)                                                    \
    type name parameters                                                                           \
    {                                                                                              \
        _Generic(subject, int : hang_on_descriptor, default : hang_on_path)(#name, subject);       \
        return REAL(name) arguments;                                                               \
    }

/* clang-format off */
WRAP(int, access, (const char *subject, int mode), (subject, mode))
WRAP(int, chmod, (const char *subject, mode_t mode), (subject, mode))
WRAP(int, close, (int subject), (subject))
WRAP(int, fchmod, (int subject, mode_t mode), (subject, mode))
WRAP(int, flock, (int subject, int operation), (subject, operation))
WRAP(FILE *, fopen, (const char *subject, const char *mode), (subject, mode))
WRAP(int, fstat, (int subject, struct stat *out), (subject, out))
WRAP(int, fsync, (int subject), (subject))
WRAP(struct group *, getgrnam, (const char *subject), (subject))
WRAP(int, lstat, (const char *subject, struct stat *out), (subject, out))
WRAP(int, mkdir, (const char *subject, mode_t mode), (subject, mode))
WRAP(int, mkostemp, (char *subject, int flags), (subject, flags))
WRAP(DIR *, opendir, (const char *subject), (subject))
WRAP(ssize_t, pread, (int subject, void *out, size_t size, off_t at), (subject, out, size, at))
WRAP(ssize_t, pread64, (int subject, void *out, size_t size, off64_t at), (subject, out, size, at))
WRAP(int, rename, (const char *subject, const char *to), (subject, to))
WRAP(int, stat, (const char *subject, struct stat *out), (subject, out))
WRAP(int, unlink, (const char *subject), (subject))
WRAP(ssize_t, write, (int subject, const void *bytes, size_t size), (subject, bytes, size))
/* clang-format on */

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    hang_on_path("open", path);
    return REAL(open)(path, flags, mode);
}

/* These two are how SQLite writes. */
ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t at)
{
    hang_on_descriptor("pwrite64", descriptor);
    return fails("fail_pwrite64", descriptor, ENOSPC) ? -1
                                                      : REAL(pwrite64)(descriptor, bytes, size, at);
}

int fdatasync(int descriptor)
{
    hang_on_descriptor("fdatasync", descriptor);
    return fails("fail_fdatasync", descriptor, EIO) ? -1 : REAL(fdatasync)(descriptor);
}

/* A path that holds the setting "nfs" is on NFS. */
int statfs(const char *path, struct statfs *out)
{
    int result = REAL(statfs)(path, out);
    if (is_set_for("nfs", path))
        out->f_type = NFS_SUPER_MAGIC;
    return result;
}

size_t fread(void *out, size_t size, size_t count, FILE *file)
{
    hang_on_descriptor("fread", fileno(file));
    return REAL(fread)(out, size, count, file);
}

/* Every name is loopback's, or fails with the setting "resolver_error". No resolver is asked. */
int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                struct addrinfo **out)
{
    hang_on("getaddrinfo", host ? host : "");
    int failure = (int)strtol(setting("resolver_error").bytes, NULL, 10);
    return failure ? failure : REAL(getaddrinfo)("127.0.0.1", service, hints, out);
}

/* The machine has been suspended for the seconds in the setting "asleep". */
int clock_gettime(clockid_t clock, struct timespec *out)
{
    int result = REAL(clock_gettime)(clock, out);
    if (clock == CLOCK_BOOTTIME)
        out->tv_sec += strtol(setting("asleep").bytes, NULL, 10);
    return result;
}

/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
