#include "daemon/service/control/client.h"

#include "common/memory.h"
#include "config/paths.h"
#include "daemon/service/control/endpoint.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Returns the descriptor, or -1 with errno. */
static int connect_to(const char *path, double timeout, struct error *error)
{
    struct sockaddr_un address;
    if (!endpoint_address(&address, path, error)) {
        errno = ENAMETOOLONG;
        return -1;
    }
    struct timeval patience = {(time_t)timeout, (suseconds_t)(fmod(timeout, 1) * 1e6)};
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor >= 0) {
        setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
        if (connect(descriptor, (const struct sockaddr *)&address, sizeof address) == 0)
            return descriptor;
    }
    int cause = errno;
    error_format(error, "no daemon answers at %s: %s; %s", path, strerror(cause),
                 cause == EACCES ? "use sudo, or join the group " ENDPOINT_GROUP
                                 : "start one, or name its socket with --socket");
    if (descriptor >= 0)
        close(descriptor);
    errno = cause;
    return -1;
}

/* A run that began beside another keeps its numbered socket after the other has ended. */
static int connect_to_own(const char *path, double timeout, struct error *error)
{
    int descriptor = connect_to(path, timeout, error);
    struct sockaddr_un address;
    struct error unused;
    for (unsigned number = 2; descriptor < 0 && number <= ENDPOINT_MAX_NUMBER; number++)
        if (endpoint_numbered(&address, path, number, &unused))
            descriptor = connect_to(address.sun_path, timeout, &unused);
    return descriptor;
}

static int connect_to_any(double timeout, struct error *error)
{
    char own[CONFIG_PATH_SIZE];
    paths_default_socket(own);
    int descriptor = connect_to_own(own, timeout, error);
    if (descriptor >= 0)
        return descriptor;
    struct config *config = memory_new(sizeof *config);
    struct error other;
    bool has_config = config_load(config, &(struct config_overrides){0}, CONFIG_FOR_TOOL, &other) ==
                      CONFIG_LOADED;
    const char *paths[] = {has_config ? config->socket : own, PATHS_SERVICE_SOCKET};
    for (size_t i = 0; i < COUNT_OF(paths) && descriptor < 0; i++) {
        descriptor = connect_to(paths[i], timeout, &other);
        if (descriptor < 0 && errno != ENOENT)
            *error = other;
    }
    config_free(config);
    return descriptor;
}

/* A daemon that refuses us closes at once, so its reply is read even if the request failed. */
static json_t *exchange(int descriptor, const char *request, struct error *error)
{
    send(descriptor, request, strlen(request), MSG_NOSIGNAL);
    FILE *replies = fdopen(descriptor, "r");
    if (!replies) {
        error_format(error, "cannot read from the daemon: %s", strerror(errno));
        close(descriptor);
        return NULL;
    }
    errno = 0;
    json_t *reply = json_loadf(replies, JSON_DISABLE_EOF_CHECK, NULL);
    if (!reply)
        error_format(error, errno == EAGAIN ? "the daemon has not answered in time"
                                            : "the daemon's reply is cut short, or is not JSON");
    fclose(replies);
    return reply;
}

json_t *client_request(const char *socket, enum request_kind command, const char *subject,
                       double timeout, struct error *error)
{
    return client_send(socket, request_write(command, subject, 0, error), timeout, error);
}

json_t *client_send(const char *socket, char *request, double timeout, struct error *error)
{
    if (!request)
        return NULL;
    int descriptor = socket ? connect_to(socket, timeout, error) : connect_to_any(timeout, error);
    json_t *reply = descriptor < 0 ? NULL : exchange(descriptor, request, error);
    free(request);
    const char *refusal = json_string_value(json_object_get(reply, "error"));
    if (!refusal)
        return reply;
    error_format(error, "%s", refusal);
    json_decref(reply);
    return NULL;
}
