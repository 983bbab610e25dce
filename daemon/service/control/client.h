/* Asking a running daemon: one request a connection. Blocks. */
#pragma once

#include "daemon/service/control/request.h"

#include <jansson.h>

enum {
    CLIENT_STATUS_TIMEOUT =
        5 /* seconds; the loop never waits, so only a frozen daemon needs more */
};

/* Returns the reply, which the caller releases with json_decref. Fails when no daemon answers
 * within `timeout` seconds, or when it refuses, with its words.
 *
 * With a NULL `socket` it tries the user's, those numbered beside it, the one in the default
 * configuration file, and the service's. `subject` is the device or the pool, or NULL. */
json_t *client_request(const char *socket, enum request_kind command, const char *subject,
                       double timeout, struct error *error);

/* Does the same with a line that request_write has made, and frees it. NULL is a failure. */
json_t *client_send(const char *socket, char *request, double timeout, struct error *error);
