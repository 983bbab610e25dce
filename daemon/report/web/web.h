/* The status page, with /status.json and /history.json. It only reads. */
#pragma once

#include "daemon/report/snapshot.h"

#include <uv.h>

/* Takes over `descriptor`, on which listen() has succeeded. Returns NULL on failure. */
struct web *web_open(uv_loop_t *loop, int descriptor, struct snapshot_source snapshots,
                     struct error *error);

/* Sets the names by which the page may be asked for, beside addresses and localhost. */
void web_set_hosts(struct web *web, const struct host_names *hosts);

/* Adds the present rate to the history. Call it once a second. */
void web_record(struct web *web, const struct snapshot *snapshot);

void web_close(struct web *web);
