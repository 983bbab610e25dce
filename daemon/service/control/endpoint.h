/* The control socket in the file system, and who may use it. */
#pragma once

#include "common/error.h"

#include <sys/types.h>
#include <sys/un.h>

#define ENDPOINT_GROUP "hashwarp"

enum {
    ENDPOINT_MAX_NUMBER = 1000 /* runs side by side; each takes a core or a part of a GPU */
};

struct endpoint {
    struct sockaddr_un address;
    dev_t device; /* with `inode`, tells our socket from a successor's at the same path */
    ino_t inode;
    bool has_group;
    gid_t group;
};

enum access {
    ACCESS_NONE,
    ACCESS_READ,    /* members of ENDPOINT_GROUP */
    ACCESS_CONTROL, /* the daemon's own user, and root */
};

/* Makes the address of `path`. It fails if the path does not fit, where the system would cut it. */
bool endpoint_address(struct sockaddr_un *out, const char *path, struct error *error);

/* Returns a listening socket, or -1. Creates its folder, replaces a stale socket, and leaves a live
 * one or any other kind of file alone. */
int endpoint_listen(struct endpoint *out, const char *path, struct error *error);

/* Gives the address of the socket with this number: `path` for 1, then PATH.2 and so on. */
bool endpoint_numbered(struct sockaddr_un *out, const char *path, unsigned number,
                       struct error *error);

/* Does as endpoint_listen, at the lowest of the numbered sockets on which nobody listens. */
int endpoint_listen_numbered(struct endpoint *out, const char *path, struct error *error);

/* Removes the socket's file, unless another daemon's has taken its place. */
void endpoint_remove(const struct endpoint *endpoint);

/* Returns what the peer of `descriptor` may do, by the credentials that it had when it
 * connected. */
enum access endpoint_access(const struct endpoint *endpoint, int descriptor);
