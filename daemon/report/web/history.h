/* The hash rate over the last hour and the last day, in a fixed amount of memory. It goes by the
 * time of day, so that the hours in which a machine was suspended show as a gap. */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum {
    HISTORY_POINTS = 360 /* about one for each pixel of a phone's chart */
};

/* Set `span`, and leave the rest zeroed. */
struct history {
    unsigned span;  /* in seconds; a multiple of HISTORY_POINTS */
    int64_t newest; /* the Unix time of the last point, in steps */
    struct history_point {
        double sum;
        unsigned samples;
    } points[HISTORY_POINTS]; /* oldest first */
};

/* Adds a sample of the rate at a Unix time. Samples should come at even intervals. */
void history_add(struct history *history, double time, double rate);

/* Returns {"step", "end", "rates"}, which the caller owns. A point is the mean of its samples, and
 * 0 if it has none. */
json_t *history_to_json(const struct history *history);
