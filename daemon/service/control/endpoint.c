#include "daemon/service/control/endpoint.h"

#include "common/file.h"
#include "common/memory.h"

#include <errno.h>
#include <grp.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

bool endpoint_address(struct sockaddr_un *out, const char *path, struct error *error)
{
    *out = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0)
        return error_set(error, "the socket's path is empty");
    if (length >= sizeof out->sun_path)
        return error_set(error,
                         "the socket's path is too long (%zu bytes, where the limit is %zu); "
                         "choose a shorter one than %s",
                         length, sizeof out->sun_path - 1, path);
    memcpy(out->sun_path, path, length);
    return true;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* Returns 0 if something listens at the address, or else an errno. */
static int probe(const struct sockaddr_un *address)
{
    int descriptor = new_socket();
    if (descriptor < 0)
        return errno;
    bool is_live = connect(descriptor, (const struct sockaddr *)address, sizeof *address) == 0;
    int cause = is_live || errno == EAGAIN ? 0 : errno;
    close(descriptor);
    return cause;
}

static bool remove_stale(const struct sockaddr_un *address, struct error *error)
{
    const char *path = address->sun_path;
    struct stat status;
    if (lstat(path, &status) != 0)
        return true; /* if it is not simply absent, binding will say why */
    if (!S_ISSOCK(status.st_mode))
        return error_set(error, "%s is not a socket; move it, or choose another socket path", path);
    int cause = probe(address);
    if (cause == 0)
        return error_set(error,
                         "another daemon is already running on the socket %s; stop it, or give "
                         "this one its own --socket and --state-dir",
                         path);
    if (cause != ECONNREFUSED && cause != ENOENT)
        return error_set(error, "cannot tell whether the socket %s is in use: %s", path,
                         strerror(cause));
    if (unlink(path) != 0 && errno != ENOENT)
        return error_set(error, "cannot remove the stale socket %s: %s", path, strerror(errno));
    return true;
}

/* The mode is as narrow as will let the group in. Credentials are checked whatever it is. */
static bool set_mode(const struct endpoint *endpoint)
{
    const char *path = endpoint->address.sun_path;
    if (!endpoint->has_group)
        return chmod(path, 0600) == 0;
    return chmod(path, lchown(path, (uid_t)-1, endpoint->group) == 0 ? 0660 : 0666) == 0;
}

int endpoint_listen(struct endpoint *out, const char *path, struct error *error)
{
    const struct group *group = getgrnam(ENDPOINT_GROUP);
    *out = (struct endpoint){.has_group = group != NULL, .group = group ? group->gr_gid : 0};
    if (!endpoint_address(&out->address, path, error))
        return -1;
    struct sockaddr_un folder = out->address;
    if (!file_make_folders(dirname(folder.sun_path), error) || !remove_stale(&out->address, error))
        return -1;

    int descriptor = new_socket();
    struct stat status;
    if (descriptor < 0 ||
        bind(descriptor, (const struct sockaddr *)&out->address, sizeof out->address) != 0 ||
        listen(descriptor, SOMAXCONN) != 0 || !set_mode(out) || lstat(path, &status) != 0) {
        error_format(error, "cannot listen on the socket %s: %s", path, strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return -1;
    }
    out->device = status.st_dev;
    out->inode = status.st_ino;
    return descriptor;
}

bool endpoint_numbered(struct sockaddr_un *out, const char *path, unsigned number,
                       struct error *error)
{
    char *numbered = memory_format("%s.%u", path, number);
    bool fits = endpoint_address(out, number == 1 ? path : numbered, error);
    free(numbered);
    return fits;
}

static int listen_at_first_free(struct endpoint *out, const char *path, struct error *error)
{
    for (unsigned number = 1; number <= ENDPOINT_MAX_NUMBER; number++) {
        struct sockaddr_un address;
        if (!endpoint_numbered(&address, path, number, error))
            return -1;
        if (probe(&address) != 0)
            return endpoint_listen(out, address.sun_path, error);
    }
    error_format(error, "%d runs already have sockets beside %s; give this one its own --socket",
                 ENDPOINT_MAX_NUMBER, path);
    return -1;
}

/* Runs that start together take turns, or each would find the same number free. */
int endpoint_listen_numbered(struct endpoint *out, const char *path, struct error *error)
{
    char *folder = memory_format("%s", path), *lock_path = memory_format("%s.lock", path);
    int descriptor = -1;
    if (file_make_folders(dirname(folder), error)) {
        int lock = file_lock(lock_path);
        descriptor = listen_at_first_free(out, path, error);
        if (lock >= 0)
            close(lock);
    }
    free(lock_path);
    free(folder);
    return descriptor;
}

void endpoint_remove(const struct endpoint *endpoint)
{
    struct stat status;
    if (lstat(endpoint->address.sun_path, &status) == 0 && status.st_dev == endpoint->device &&
        status.st_ino == endpoint->inode)
        unlink(endpoint->address.sun_path);
}

static bool has_supplementary_group(int descriptor, gid_t group)
{
    /* Given no room, the call fails and tells how much it needs. */
    socklen_t size = 0;
    getsockopt(descriptor, SOL_SOCKET, SO_PEERGROUPS, NULL, &size);
    gid_t *groups = memory_new(size);
    bool found = false;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERGROUPS, groups, &size) == 0)
        for (size_t i = 0; i < size / sizeof *groups; i++)
            found |= groups[i] == group;
    free(groups);
    return found;
}

enum access endpoint_access(const struct endpoint *endpoint, int descriptor)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return ACCESS_NONE;
    if (peer.uid == 0 || peer.uid == geteuid())
        return ACCESS_CONTROL;
    bool is_member = endpoint->has_group && (peer.gid == endpoint->group ||
                                             has_supplementary_group(descriptor, endpoint->group));
    return is_member ? ACCESS_READ : ACCESS_NONE;
}
