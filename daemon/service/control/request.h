/* A request on the socket, as the client writes it and the server reads it. */
#pragma once

#include "common/error.h"

#include <stddef.h>

enum request_kind {
    REQUEST_STATUS,
    REQUEST_PAUSE,
    REQUEST_RESUME,
    REQUEST_SWITCH,
    REQUEST_RELOAD,
    REQUEST_KINDS
};

struct request {
    enum request_kind command;
    char subject[128]; /* the device or the pool; "" for none */
    double seconds;    /* that a pause lasts; 0 for until it is resumed */
};

/* Reads one request. It is strict about keys, since a mistyped "device" would otherwise pause every
 * device. */
bool request_parse(struct request *out, const char *bytes, size_t size, struct error *error);

/* Returns a request as one line, which the caller frees. `subject` may be NULL, and `seconds` 0. It
 * fails unless the subject is UTF-8. */
char *request_write(enum request_kind command, const char *subject, double seconds,
                    struct error *error);
