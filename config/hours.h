/* The times of day at which mining is allowed. They go by what the local clock shows. So when
 * daylight saving begins, the skipped hour never comes, and when it ends, an hour comes twice. */
#pragma once

#include <stdbool.h>

enum {
    HOURS_MINUTES = 24 * 60
};

/* Zeroed, it allows every minute. It always allows at least one. */
struct hours {
    bool is_off[HOURS_MINUTES];
};

/* Allows the ranges in `text` too, such as "22:00-06:00, 12:00-13:00". A range includes its first
 * minute, but not its last. Fails on any other text, and on a range that ends where it begins. */
bool hours_add(struct hours *hours, const char *text);

/* Returns the first time from `from` on at which mining is allowed. Both are Unix times. */
double hours_next(const struct hours *hours, double from);
