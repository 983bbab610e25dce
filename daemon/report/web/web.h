/* The status page, and the JSON that it shows. It only reads. */
#pragma once

#include "daemon/report/history.h"
#include "daemon/report/snapshot.h"

#include <uv.h>

/* What the page shows. All of it outlives the server. */
struct web_sources {
    struct snapshot_source snapshots;
    const struct history *history;
    const char *state_dir;
};

/* Takes over `descriptor`, on which listen() has succeeded. Returns NULL on failure. */
struct web *web_open(uv_loop_t *loop, int descriptor, struct web_sources sources,
                     struct error *error);

/* Sets the names by which the page may be asked for, beside addresses and localhost. */
void web_set_hosts(struct web *web, const struct host_names *hosts);

void web_close(struct web *web);
