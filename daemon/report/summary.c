#include "daemon/report/summary.h"

#include "common/text/units.h"

#include <inttypes.h>

void status_summarize(const struct snapshot *snapshot, struct error *line)
{
    error_format(line, "%s, %s", snapshot->state, units_rate(snapshot->rates.now).text);
    size_t active = 0, usable = 0;
    for (size_t i = 0; i < snapshot->pool_count; i++)
        if (snapshot->pools[i].active)
            error_format(line, "%s%s %s", line->message, active++ ? "," : " on",
                         snapshot->pools[i].name);
    if (!active)
        error_format(line, "%s, no pool has a job", line->message);
    const uint64_t *shares = snapshot->totals.shares;
    error_format(line, "%s; shares: %" PRIu64 " accepted, %" PRIu64 " rejected, %" PRIu64 " stale",
                 line->message, shares[VERDICT_ACCEPTED], shares[VERDICT_REJECTED],
                 shares[VERDICT_STALE]);
    for (size_t i = 0; i < snapshot->device_count; i++)
        usable += snapshot->devices[i].usable;
    if (usable < snapshot->device_count)
        error_format(line, "%s; %zu of %zu devices usable", line->message, usable,
                     snapshot->device_count);
    size_t count = snapshot->problems.count;
    if (count)
        error_format(line, "%s; %s", line->message, snapshot->problems.items->title);
    if (count > 1)
        error_format(line, "%s, and %zu more problem%s: see \"hashwarp status\"", line->message,
                     count - 1, count > 2 ? "s" : "");
}
