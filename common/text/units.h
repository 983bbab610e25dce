/* Quantities as people read them. The result is a value, so that it can be used in place:
 * `printf("%s", units_rate(rate).text)`. What is not finite reads "-". */
#pragma once

#include <stdbool.h>

enum {
    UNITS_MAX_DURATION = 366 * 86400 /* seconds; a longer time is a slip of the hand */
};

struct units_text {
    char text[32];
};

struct units_text units_rate(double hashes_per_second); /* "11.32 GH/s" */
struct units_text units_difficulty(double difficulty);  /* "0.001", "311.5", "16.38k" */
struct units_text units_duration(double seconds); /* "430 ms", "3.7 min", "1.9 million years" */
struct units_text units_local_time(double time);  /* "2026-03-29 06:00:00 CEST", of a Unix time */

/* Reads a time such as "90", "15m", "1.5 hours" or "1h30m". A bare number is seconds. It fails
 * unless the time is above 0 and at most UNITS_MAX_DURATION. */
bool units_read_duration(double *seconds, const char *text);
