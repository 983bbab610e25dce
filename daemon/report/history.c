#include "daemon/report/history.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_POINTS = 360, /* about one for each pixel of a phone's chart */
    /* Seconds. Hashes are reported in bursts, so those of this long are spread evenly over it. */
    SMOOTHING = 1,
    /* Seconds. A longer gap between two records is a standstill, in which nothing was done. */
    LONGEST_TICK = 2,
    /* Seconds between two saves, and so the most that a crash takes out of the chart. */
    SAVE_INTERVAL = 10,
};

/* Each step divides a day, so that points begin at round times. */
static const struct chart_span {
    const char *name;
    int64_t step, points; /* the step is in seconds */
} spans[] = {
    {"minutes", 5, 60},  {"hour", 10, 360},    {"day", 240, 360},
    {"week", 1800, 336}, {"month", 7200, 360},
};

enum activity {
    MINING,
    RESTING, /* on purpose or for a moment: paused, hot, starting, or between two blocks */
    STALLED, /* unable to mine: no pool was up, or no device worked */
    ACTIVITIES
};

static const char *const activity_names[ACTIVITIES] = {"mining", "resting", "stalled"};

struct effort {
    double hashes, seconds[ACTIVITIES];
};

/* A span's points are a ring, here and in the database: a point takes the slot of the one that is
 * a whole span older. */
struct point {
    int64_t start; /* Unix */
    struct effort all, unsaved;
};

struct history {
    struct database *database;
    struct point points[COUNT_OF(spans)][MAX_POINTS];
    double time, uptime, hashes; /* as of the last record */
    struct effort recent;        /* what leads up to `time`, and is in no point yet */
    double saved_at;             /* as an uptime */
    bool is_saving;
};

static double seconds_of(const struct effort *effort)
{
    return effort->seconds[MINING] + effort->seconds[RESTING] + effort->seconds[STALLED];
}

static void add_part(struct effort *sum, const struct effort *effort, double part)
{
    sum->hashes += part * effort->hashes;
    for (size_t i = 0; i < ACTIVITIES; i++)
        sum->seconds[i] += part * effort->seconds[i];
}

static int64_t start_of(const struct chart_span *span, double time)
{
    return (int64_t)fmax(time, 0) / span->step * span->step;
}

static int64_t slot_of(const struct chart_span *span, int64_t start)
{
    return start / span->step % span->points;
}

/* Returns the point that begins at `start`, which is emptied if its slot held another. */
static struct point *claim_point(struct history *history, const struct chart_span *span,
                                 int64_t start)
{
    struct point *point = &history->points[span - spans][slot_of(span, start)];
    if (point->start != start)
        *point = (struct point){.start = start};
    return point;
}

static void spread_recent(struct history *history)
{
    double seconds = seconds_of(&history->recent), to = history->time, from = to - seconds;
    for (const struct chart_span *span = spans; seconds > 0 && span < spans + COUNT_OF(spans);
         span++) {
        for (int64_t start = start_of(span, from); (double)start < to; start += span->step) {
            struct point *point = claim_point(history, span, start);
            double overlap = fmin(to, (double)(start + span->step)) - fmax(from, (double)start);
            /* After the clock is set back, time passes through points that are full. */
            double room = fmax((double)span->step - seconds_of(&point->all), 0);
            add_part(&point->all, &history->recent, fmin(overlap, room) / seconds);
            add_part(&point->unsaved, &history->recent, fmin(overlap, room) / seconds);
        }
    }
    history->recent = (struct effort){0};
}

static void on_saved(void *context, json_t *rows)
{
    (void)rows;
    struct history *history = context;
    history->is_saving = false;
}

/* It adds to the stored points, since one-off runs may share the database. */
static void save(struct history *history)
{
    static const char statement[] =
        "INSERT INTO history SELECT value->>0, value->>1, value->>2, value->>3, value->>4,"
        " value->>5, value->>6 FROM json_each(?) WHERE true ON CONFLICT DO UPDATE SET"
        " hashes = excluded.hashes + hashes * (start = excluded.start),"
        " mining = excluded.mining + mining * (start = excluded.start),"
        " resting = excluded.resting + resting * (start = excluded.start),"
        " stalled = excluded.stalled + stalled * (start = excluded.start), start = excluded.start";
    json_t *rows = json_array();
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        for (int64_t slot = 0; slot < spans[i].points; slot++) {
            struct point *point = &history->points[i][slot];
            const double *seconds = point->unsaved.seconds;
            if (seconds_of(&point->unsaved) > 0)
                json_array_append_new(rows, json_pack("[IIIffff]", (json_int_t)spans[i].step,
                                                      (json_int_t)slot, (json_int_t)point->start,
                                                      point->unsaved.hashes, seconds[MINING],
                                                      seconds[RESTING], seconds[STALLED]));
            point->unsaved = (struct effort){0};
        }
    }
    char *text = json_dumps(rows, JSON_COMPACT);
    history->saved_at = history->uptime;
    if (json_array_size(rows))
        history->is_saving =
            database_write(history->database, statement, json_pack("[s]", text), on_saved, history);
    free(text);
    json_decref(rows);
}

static void on_loaded(void *context, json_t *rows)
{
    struct history *history = context;
    size_t index;
    const json_t *row;
    json_array_foreach (rows, index, row) {
        struct effort effort = {.hashes = sql_number(row, "hashes")};
        for (size_t i = 0; i < ACTIVITIES; i++)
            effort.seconds[i] = sql_number(row, activity_names[i]);
        int64_t start = (int64_t)sql_count(row, "start");
        for (const struct chart_span *span = spans; span < spans + COUNT_OF(spans); span++)
            /* A slow disk may answer when this run has newer points already. */
            if ((uint64_t)span->step == sql_count(row, "step") &&
                history->points[span - spans][slot_of(span, start)].start <= start)
                add_part(&claim_point(history, span, start)->all, &effort, 1);
    }
}

struct history *history_open(struct database *database)
{
    struct history *history = memory_new(sizeof *history);
    history->database = database;
    database_read(database, "SELECT * FROM history", json_array(), on_loaded, history);
    return history;
}

static enum activity activity_of(const struct snapshot *snapshot, double hashes)
{
    if (hashes > 0 || strcmp(snapshot->state, "mining") == 0)
        return MINING;
    return !snapshot->healthy || problems_latest(&snapshot->problems, "no_pool") ? STALLED
                                                                                 : RESTING;
}

void history_record(struct history *history, const struct snapshot *snapshot)
{
    double seconds = fmin(snapshot->uptime - history->uptime, LONGEST_TICK);
    double hashes = snapshot->rates.hashes - history->hashes;
    /* The time of day has jumped, as after a suspend, so what came before is put in its place. */
    if (fabs(snapshot->time - seconds - history->time) > SMOOTHING)
        spread_recent(history);
    history->recent.hashes += hashes;
    history->recent.seconds[activity_of(snapshot, hashes)] += seconds;
    history->time = snapshot->time;
    history->uptime = snapshot->uptime;
    history->hashes = snapshot->rates.hashes;
    if (seconds_of(&history->recent) >= SMOOTHING)
        spread_recent(history);
    /* One save at a time, or a disk that hangs would fill the queue that blocks need. */
    if (!history->is_saving && history->uptime - history->saved_at >= SAVE_INTERVAL)
        save(history);
}

static json_t *span_to_json(const struct history *history, const struct chart_span *span,
                            double until)
{
    int64_t end = start_of(span, until);
    json_t *rates = json_array();
    json_t *object = json_pack("{sI sI so}", "step", (json_int_t)span->step, "end", (json_int_t)end,
                               "rates", rates);
    for (size_t i = 0; i < ACTIVITIES; i++)
        json_object_set_new(object, activity_names[i], json_array());
    for (int64_t start = end - (span->points - 1) * span->step; start <= end; start += span->step) {
        const struct point *point = &history->points[span - spans][slot_of(span, llabs(start))];
        struct effort effort = point->start == start ? point->all : (struct effort){0};
        /* Runs that shared the database count the same seconds, and their rates add up. */
        double counted = seconds_of(&effort), running = fmin(counted, (double)span->step);
        json_array_append_new(rates,
                              json_integer(running > 0 ? llround(effort.hashes / running) : 0));
        for (size_t i = 0; i < ACTIVITIES; i++) {
            double seconds = running > 0 ? effort.seconds[i] * running / counted : 0;
            json_array_append_new(json_object_get(object, activity_names[i]),
                                  json_real(round(seconds * 100) / 100));
        }
    }
    return object;
}

json_t *history_to_json(const struct history *history)
{
    double until = history->time - seconds_of(&history->recent);
    json_t *object = json_pack("{sf}", "time", until);
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        json_object_set_new(object, spans[i].name, span_to_json(history, &spans[i], until));
    return object;
}

void history_close(struct history *history)
{
    spread_recent(history);
    save(history);
}

void history_free(struct history *history)
{
    free(history);
}
