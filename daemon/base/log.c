#include "daemon/base/log.h"

#include "common/clock.h"
#include "common/line_writer.h"
#include "common/memory.h"
#include "common/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE_SIZE = 2 * ERROR_SIZE,
    /* Bytes that may wait for a stuck reader. Debug and trace lines get only the first half, so
     * they never crowd out an event. The other half holds days of those, at their limited rate. */
    BACKLOG = 2 * 1024 * 1024,
};

/* The caller waits until its line is written, so that the log is complete when status shows a
 * change or the process crashes. It pays for that from a credit of seconds, which comes back
 * slowly. If the log's reader is slow, the event loop therefore waits for at most 0.1 s at a time
 * and 5% of the time overall. A device has more than 0.1 s of work queued. */
static const double most_credit = 0.1, credit_a_second = 0.05;

static const struct {
    int priority;
    const char *label, *colour;
} levels[] = {
    [LOG_LEVEL_ERROR] = {LOG_ERR, "error: ", "\033[31m"},
    [LOG_LEVEL_WARNING] = {LOG_WARNING, "warning: ", "\033[33m"},
    [LOG_LEVEL_INFO] = {LOG_INFO, "", ""},
    [LOG_LEVEL_DEBUG] = {LOG_DEBUG, "debug: ", "\033[2m"},
};

/* Like standard error itself, this belongs to the process. */
static struct {
    enum log_level level;
    struct log_event recent[LOG_RECENT];
    size_t recent_total;
    enum {
        STYLE_UNKNOWN,
        STYLE_JOURNAL,
        STYLE_COLOUR,
        STYLE_PLAIN
    } style;
    struct line_writer *writer; /* NULL while the caller writes by itself */
    double credit, credit_time;
    uint64_t dropped_told;
} state = {.level = LOG_LEVEL_INFO};

void log_set_level(enum log_level level)
{
    state.level = level;
}

bool log_wants_colour(int descriptor)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(descriptor) && !(no_colour && *no_colour) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

/* The variable is inherited by processes whose output goes elsewhere, so the inode decides. */
static bool goes_to_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat status;
    if (!stream || fstat(STDERR_FILENO, &status) != 0)
        return false;
    char ours[48];
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return strcmp(stream, ours) == 0;
}

static void choose_style(void)
{
    tzset();
    state.style = goes_to_journal()                 ? STYLE_JOURNAL
                  : log_wants_colour(STDERR_FILENO) ? STYLE_COLOUR
                                                    : STYLE_PLAIN;
}

/* The caller frees the result. */
static char *decorate(enum log_level level, const char *text)
{
    if (state.style == STYLE_UNKNOWN)
        choose_style();
    if (state.style == STYLE_JOURNAL)
        return memory_format("<%d>%s\n", levels[level].priority, text);
    char stamp[32];
    time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%F %T", localtime_r(&now, &local));
    if (state.style == STYLE_COLOUR)
        return memory_format("\033[2m%s\033[0m %s%s%s\033[0m\n", stamp, levels[level].colour,
                             levels[level].label, text);
    return memory_format("%s %s%s\n", stamp, levels[level].label, text);
}

static void emit(enum log_level level, bool is_detail, const char *text)
{
    char *line = decorate(level, text);
    if (!state.writer) {
        fputs(line, stderr);
        free(line);
        return;
    }
    bool keeps_up = line_writer_is_sound(state.writer);
    line_writer_add(state.writer, line, is_detail ? BACKLOG / 2 : BACKLOG);
    if (!keeps_up)
        return;
    double now = clock_now();
    state.credit = fmin(state.credit + (now - state.credit_time) * credit_a_second, most_credit);
    line_writer_drain(state.writer, state.credit);
    state.credit_time = clock_now();
    state.credit = fmax(state.credit - (state.credit_time - now), 0);
}

void log_start_thread(void)
{
    choose_style();
    state.credit = most_credit;
    state.writer = line_writer_start(STDERR_FILENO);
}

void log_drain(double seconds)
{
    if (state.writer)
        line_writer_drain(state.writer, seconds);
}

uint64_t log_dropped(void)
{
    return state.writer ? line_writer_dropped(state.writer) : 0;
}

void log_tell_dropped(void)
{
    uint64_t untold = log_dropped() - state.dropped_told;
    if (!untold || !line_writer_is_sound(state.writer))
        return;
    state.dropped_told += untold;
    log_warning("%" PRIu64
                " lines of the log were dropped, since they could not be written in time",
                untold);
}

void log_event(enum log_level level, const char *kind, const char *format, ...)
{
    if (level > LOG_LEVEL_INFO && level > state.level)
        return;
    char raw[LINE_SIZE + 1], line[LINE_SIZE];
    FORMAT_ARGUMENTS(raw, format);
    text_copy(line, sizeof line, raw);
    if (level <= LOG_LEVEL_INFO) {
        struct log_event *event = &state.recent[state.recent_total++ % LOG_RECENT];
        *event = (struct log_event){.time = clock_unix(), .level = level, .kind = kind};
        text_copy(event->text, sizeof event->text, line);
    }
    if (level <= state.level)
        emit(level, level > LOG_LEVEL_INFO, line);
}

void log_trace(const char *name, bool sent, const char *text)
{
    size_t capacity = strlen(name) + strlen(text) + 16;
    char *line = memory_new(capacity);
    size_t length = (size_t)snprintf(line, capacity, "pool %s %s ", name, sent ? "->" : "<-");
    text_copy(line + length, capacity - length, text);
    emit(LOG_LEVEL_INFO, true, line);
    free(line);
}

size_t log_recent(struct log_event out[LOG_RECENT])
{
    size_t count = state.recent_total < LOG_RECENT ? state.recent_total : LOG_RECENT;
    for (size_t i = 0; i < count; i++)
        out[i] = state.recent[(state.recent_total - count + i) % LOG_RECENT];
    return count;
}
