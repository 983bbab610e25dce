/* JSON-RPC as Stratum V1 frames it: one object a line. */
#pragma once

#include "daemon/sources/protocol.h"

#include <jansson.h>

enum {
    /* It holds the largest coinbase as hexadecimal digits, twice over. */
    MESSAGES_MAX_LINE = 256 * 1024
};

/* Set `setup`, and leave the rest zeroed. */
struct messages {
    const struct protocol_setup *setup;
    char *line; /* the one being read, or the one whose message was last given */
    size_t size, capacity;
    bool has_had_message;
};

/* Sends a request, and releases `params`. */
void messages_request(struct messages *messages, uint64_t id, const char *method, json_t *params);

/* Sends the reply to `request`, unless that has no id, and releases `result`. */
void messages_answer(struct messages *messages, const json_t *request, json_t *result);

/* Consumes `*input` up to the next line's end, and gives its message, which the caller releases.
 * That is NULL where the line is unfinished, blank or malformed. Fails past MESSAGES_MAX_LINE, and
 * where the peer turns out to speak HTTP. */
bool messages_read(struct messages *messages, struct span *input, json_t **message,
                   struct failure *failure);

void messages_free(struct messages *messages);
