/* A status reply as lines for people. `status` prints them, and `top` draws them. */
#pragma once

#include "common/error.h"

#include <jansson.h>

enum tone {
    TONE_PLAIN,
    TONE_HEADING,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
};

/* Takes lines of printable UTF-8. Those that hold no message fit in 80 columns. */
struct text_sink {
    void *context;
    void (*line)(void *context, enum tone tone, const char *text);
};

/* Formats one line, makes it printable, and gives it to the sink. */
void status_text_line(const struct text_sink *sink, enum tone tone, const char *format, ...)
    PRINTF_LIKE(3);

/* Each of these shows one part of `status`, a reply from the daemon. */
void status_text_overview(const struct text_sink *sink, const json_t *status);
void status_text_devices(const struct text_sink *sink, const json_t *status);
void status_text_variants(const struct text_sink *sink, const json_t *status);
void status_text_pools(const struct text_sink *sink, const json_t *status);
void status_text_webhooks(const struct text_sink *sink, const json_t *status);

/* These show the last `count` lines of shares, and of the log. */
void status_text_shares(const struct text_sink *sink, const json_t *status, size_t count);
void status_text_events(const struct text_sink *sink, const json_t *status, size_t count);

/* Returns a sink for standard output, in colour where that is wanted. */
struct text_sink status_text_on_output(void);

/* These return a field of a reply, or NAN or "" where it is missing or null. */
double status_text_number(const json_t *object, const char *key);
const char *status_text_text(const json_t *object, const char *key);

enum {
    STATUS_TEXT_BLOCKS = 3 /* that status and top show */
};

/* Shows the last `count` of a list of found blocks under a heading, or nothing if it is empty. */
void status_text_blocks(const struct text_sink *sink, const json_t *list, size_t count);

/* These show that heading, and one block. */
void status_text_block_heading(const struct text_sink *sink);
void status_text_block(const struct text_sink *sink, const json_t *block);

/* Shows a line for each network in a reply's `totals` on which blocks have paid the user. */
void status_text_earnings(const struct text_sink *sink, const json_t *totals);
