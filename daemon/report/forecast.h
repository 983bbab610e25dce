/* What mining may be expected to yield and to cost, at the present rate, difficulty and price. */
#pragma once

struct snapshot;

/* For one pool or node, as if it got all of the devices' work. What is not known is NAN. */
struct forecast {
    double coins_per_day;  /* for a node, which tells its coin; in units if that is unknown */
    double cost_per_block; /* of the electricity that the search takes on average */
};

/* Sets `mining_power`, `cost_per_day` and `forecasts` from the rest of the snapshot. */
void forecast_update(struct snapshot *snapshot);
