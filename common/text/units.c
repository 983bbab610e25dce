#include "common/text/units.h"

#include "common/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* Divides `value` by thousands, and returns their SI prefix. */
static const char *scale(double *value)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t i = 0;
    for (; *value >= 999.995 && i + 1 < COUNT_OF(prefixes); i++)
        *value /= 1000;
    return prefixes[i];
}

struct units_text units_rate(double hashes_per_second)
{
    struct units_text out = {"-"};
    if (isfinite(hashes_per_second)) {
        const char *prefix = scale(&hashes_per_second);
        snprintf(out.text, sizeof out.text, "%.*f %sH/s", *prefix ? 2 : 0, hashes_per_second,
                 prefix);
    }
    return out;
}

struct units_text units_difficulty(double difficulty)
{
    struct units_text out = {"-"};
    if (isfinite(difficulty)) {
        const char *prefix = difficulty < 9999.5 ? "" : scale(&difficulty);
        snprintf(out.text, sizeof out.text, "%.4g%s", difficulty, prefix);
    }
    return out;
}

struct units_text units_duration(double seconds)
{
    static const double year = 365.25 * 86400;
    static const struct {
        double from, seconds;
        const char *name;
    } units[] = {
        {1e9 * year, 1e9 * year, "billion years"},
        {1e6 * year, 1e6 * year, "million years"},
        {2 * year, year, "years"},
        {2 * 86400, 86400, "days"},
        {2 * 3600, 3600, "h"},
        {120, 60, "min"},
        {1, 1, "s"},
        {0, 1e-3, "ms"},
    };
    struct units_text out = {"-"};
    for (size_t i = 0; isfinite(seconds) && i < COUNT_OF(units); i++) {
        if (seconds >= units[i].from) {
            double count = seconds / units[i].seconds;
            if (count < 1e6)
                snprintf(out.text, sizeof out.text, "%.*f %s", count < 9.95, count, units[i].name);
            else
                snprintf(out.text, sizeof out.text, "%.1e %s", count, units[i].name);
            break;
        }
    }
    return out;
}

/* Returns the seconds in a unit that is named by any start of its word, or 0. */
static double read_time_unit(const char *name, size_t length)
{
    static const struct {
        const char *word;
        double seconds;
    } units[] = {{"seconds", 1},  {"secs", 1},   {"minutes", 60}, {"mins", 60},
                 {"hours", 3600}, {"hrs", 3600}, {"days", 86400}};
    for (size_t i = 0; length && i < sizeof units / sizeof *units; i++)
        if (strncasecmp(name, units[i].word, length) == 0)
            return units[i].seconds;
    return 0;
}

bool units_read_duration(double *seconds, const char *text)
{
    *seconds = 0;
    for (bool is_first = true; *text; is_first = false) {
        text += strspn(text, " ");
        char *end;
        double number = strtod(text, &end);
        if (end == text || end != text + strspn(text, "0123456789."))
            return false;
        const char *name = end + strspn(end, " ");
        size_t length = strcspn(name, "0123456789. ");
        text = name + length + strspn(name + length, " ");
        /* A number without a unit stands alone: the 30 of "1h30" could be minutes or seconds. */
        double unit = is_first && !*name ? 1 : read_time_unit(name, length);
        if (unit == 0)
            return false;
        *seconds += number * unit;
    }
    return *seconds > 0 && *seconds <= UNITS_MAX_DURATION;
}

struct units_text units_local_time(double time)
{
    struct units_text out = {""};
    time_t second = (time_t)time;
    struct tm local;
    if (localtime_r(&second, &local))
        strftime(out.text, sizeof out.text, "%F %T %Z", &local);
    return out;
}
