/* What mining may be expected to yield and to cost, at the present rate, difficulty and price. */
#pragma once

#include "daemon/chain/retarget.h"

struct pool_snapshot;
struct snapshot;

/* For one pool or node, as if it got all of the devices' work. What is not known is NAN. */
struct forecast {
    double coins_per_day;  /* for a node, which tells its coin; in units if that is unknown */
    double cost_per_block; /* of the electricity that the search takes on average */
    struct retarget_forecast retarget;
};

/* Says where the present pace takes a chain that we alone extend. It is NAN for any other. */
struct retarget_forecast forecast_difficulty(const struct snapshot *snapshot,
                                             const struct pool_snapshot *pool);

/* Sets `mining_power`, `cost_per_day` and `forecasts` from the rest of the snapshot. */
void forecast_update(struct snapshot *snapshot);
