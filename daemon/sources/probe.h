/* One log-in to a pool, as far as its first job, for `doctor`. */
#pragma once

#include "daemon/sources/pool_snapshot.h"

/* Blocks until the pool gives a job, and describes it in `out` as status would. Fails with the
 * reason if the pool goes down first. It submits and stores nothing. */
bool probe_pool(const struct pool_config *config, struct pool_snapshot *out, struct error *error);
