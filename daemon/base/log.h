/* The log, on standard error: with priorities for journald, with time and colour for a terminal.
 * A process has one, and only the loop's thread may call it. Arguments may be foreign text. */
#pragma once

#include "common/error.h"
#include "config/config.h"

void log_set_level(enum log_level level);

/* Writes the line of an event. `kind` is its name, which outlives the call. */
void log_event(enum log_level level, const char *kind, const char *format, ...) PRINTF_LIKE(3);

/* These write a line that nothing acts on, with no limit to their rate. Whatever can happen again
 * and again is an event instead (daemon/base/events/events.h). */
#define log_write(level, ...) log_event(level, "message", __VA_ARGS__)
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_write(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)

/* Writes a line of --trace, which may be of any length, whatever the log's level. */
void log_trace(const char *name, bool sent, const char *text);

/* Returns whether `descriptor` is a terminal that may be coloured (NO_COLOR, TERM=dumb). */
bool log_wants_colour(int descriptor);

/* From this call on a thread writes the lines, so that a reader who is stuck stops nothing else.
 * Lines then wait in memory up to a limit, and those beyond it are dropped and counted. */
void log_start_thread(void);

/* Logs how many lines were dropped, once the reader has caught up. Call it about once a second. */
void log_tell_dropped(void);

/* Waits until the thread has written every line, but for `seconds` at most. */
void log_drain(double seconds);

/* Returns how many lines have been dropped, or could not be written, since the start. */
uint64_t log_dropped(void);

enum {
    LOG_RECENT = 16
};

struct log_event {
    double time; /* Unix */
    enum log_level level;
    const char *kind;
    char text[256];
};

/* Copies the latest lines of level info and above, oldest first, and returns how many. */
size_t log_recent(struct log_event out[LOG_RECENT]);
