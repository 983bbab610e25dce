/* The hash rate over the last five minutes, hour, day, week and 30 days, in a fixed amount of
 * memory and of disk. Each of those spans is a row of points. A point counts the hashes of some
 * seconds of the time of day, and how those seconds were spent. In the rest of them the daemon was
 * not running, or the machine was suspended. */
#pragma once

#include "daemon/base/database/database.h"
#include "daemon/report/snapshot.h"

/* Queues the loading of the earlier runs' points. */
struct history *history_open(struct database *database);

/* Counts the time and the hashes since the last call. Call it about ten times a second. */
void history_record(struct history *history, const struct snapshot *snapshot);

/* Returns an object with each span under its name, as of the last record. docs/web.md describes
 * it. The caller owns the result. */
json_t *history_to_json(const struct history *history);

/* Queues the saving of what is left. Call it before database_close. */
void history_close(struct history *history);

/* Call it after database_free. `history` may be NULL. */
void history_free(struct history *history);
