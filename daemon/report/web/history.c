#include "daemon/report/web/history.h"

#include <math.h>
#include <string.h>

static int64_t step_of(const struct history *history)
{
    return history->span / HISTORY_POINTS;
}

void history_add(struct history *history, double time, double rate)
{
    /* When the clock is set back, the points keep their order and move back with it. */
    int64_t newest = (int64_t)time / step_of(history), passed = newest - history->newest;
    if (passed > 0) {
        size_t kept = passed < HISTORY_POINTS ? (size_t)(HISTORY_POINTS - passed) : 0;
        size_t dropped = HISTORY_POINTS - kept;
        memmove(history->points, history->points + dropped, kept * sizeof *history->points);
        memset(history->points + kept, 0, dropped * sizeof *history->points);
    }
    history->newest = newest;
    history->points[HISTORY_POINTS - 1].sum += rate;
    history->points[HISTORY_POINTS - 1].samples++;
}

json_t *history_to_json(const struct history *history)
{
    json_t *rates = json_array();
    for (size_t i = 0; i < HISTORY_POINTS; i++) {
        const struct history_point *point = &history->points[i];
        json_array_append_new(
            rates, json_integer(point->samples ? llround(point->sum / point->samples) : 0));
    }
    json_int_t step = step_of(history);
    return json_pack("{s:I, s:I, s:o}", "step", step, "end", history->newest * step, "rates",
                     rates);
}
