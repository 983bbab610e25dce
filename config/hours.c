#include "config/hours.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum {
    /* Minutes. Every time zone changes its clocks at a whole quarter of an hour. */
    QUARTER = 15
};

/* Moves `*text` past `word` and the spaces around it, if it is next. */
static bool skip(const char **text, const char *word)
{
    *text += strspn(*text, " ");
    if (strncmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    *text += strspn(*text, " ");
    return true;
}

static bool read_digits(unsigned *out, const char **text, unsigned least)
{
    unsigned count = 0;
    for (*out = 0; count < 2 && isdigit((unsigned char)**text); count++)
        *out = *out * 10 + (unsigned)(*(*text)++ - '0');
    return count >= least;
}

/* Reads a time from 0:00 to 24:00, as minutes. */
static bool read_time(unsigned *out, const char **text)
{
    unsigned hour, minute;
    if (!read_digits(&hour, text, 1) || !skip(text, ":") || !read_digits(&minute, text, 2))
        return false;
    *out = hour * 60 + minute;
    return minute < 60 && *out <= HOURS_MINUTES;
}

bool hours_add(struct hours *hours, const char *text)
{
    do {
        unsigned start, end;
        /* Word processors turn the hyphen of a range into an en dash. */
        if (!read_time(&start, &text) || !(skip(&text, "-") || skip(&text, "\u2013")) ||
            !read_time(&end, &text))
            return false;
        start %= HOURS_MINUTES;
        if (start == end)
            return false;
        for (end += end < start ? HOURS_MINUTES : 0; start < end; start++)
            hours->is_off[start % HOURS_MINUTES] = false;
    } while (skip(&text, ","));
    return !*text;
}

double hours_next(const struct hours *hours, double from)
{
    for (;;) {
        time_t second = (time_t)floor(from);
        struct tm local;
        localtime_r(&second, &local);
        int minute = local.tm_hour * 60 + local.tm_min;
        if (!hours->is_off[minute])
            return from;
        from = (double)(second - local.tm_sec);
        do
            from += 60;
        while (++minute % QUARTER && hours->is_off[minute]);
    }
}
