#include "daemon/service/stored_pauses.h"

#include "common/clock.h"
#include "common/text/units.h"
#include "daemon/base/log.h"

#include <math.h>

static void tell(const struct device *device)
{
    if (isnan(device->rest_ends))
        log_warning("%s: still paused from an earlier run, until \"hashwarp resume\"",
                    device->queue.id);
    else
        log_warning("%s: still paused from an earlier run, until %s or \"hashwarp resume\"",
                    device->queue.id, units_local_time(device->rest_ends).text);
}

/* On a slow disk, a command may have come before the rows do. It is the later word, so it stays. */
static void on_loaded(void *context, json_t *rows)
{
    struct rig *rig = context;
    if (rig_find_pause(rig, PAUSE_ALL))
        return;
    double now = clock_now();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        double until = sql_count(row, "lasts") ? INFINITY : sql_number(row, "until");
        if (!rig_find_pause(rig, sql_text(row, "device")))
            rig_set_pause(rig, sql_text(row, "device"), until - clock_unix() + now);
    }
    rig_apply_rests(rig, now);
    for (size_t i = 0; i < rig->count; i++)
        if (rig->devices[i]->rest == REST_PAUSED)
            tell(rig->devices[i]);
}

void stored_pauses_load(struct database *database, struct rig *rig)
{
    database_read(database, "SELECT *, until IS NULL AS lasts FROM pauses", NULL, on_loaded, rig);
}

void stored_pauses_save(struct database *database, const struct rig *rig)
{
    if (rig_find_pause(rig, PAUSE_ALL))
        database_write(database, "DELETE FROM pauses", NULL, NULL, NULL);
    for (size_t i = 0; i < rig->pause_count; i++) {
        const struct pause *pause = &rig->pauses[i];
        double until = fmax(pause->until - clock_now() + clock_unix(), 0);
        database_write(
            database, "REPLACE INTO pauses VALUES (?, ?)",
            json_pack("[s o]", pause->device, isinf(until) ? json_null() : json_real(until)), NULL,
            NULL);
    }
}
