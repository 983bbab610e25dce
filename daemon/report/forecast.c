#include "daemon/report/forecast.h"

#include "common/pow/target.h"
#include "daemon/report/snapshot.h"

#include <math.h>
#include <string.h>

enum {
    DAY = 86400,
    JOULES_PER_KWH = 3600000,
    /* Seconds. Blocks that take less, as on regtest, come as fast as the node can take them, which
     * the difficulty does not tell. */
    SHORTEST_BLOCK_TIME = 1,
};

static double cost_of(const struct snapshot *snapshot, double watts, double seconds)
{
    return watts * seconds / JOULES_PER_KWH * snapshot->electricity_price;
}

struct retarget_forecast forecast_difficulty(const struct snapshot *snapshot,
                                             const struct pool_snapshot *pool)
{
    if (!pool->node.is_unlimited || !(snapshot->steady_rate > 0) || !(pool->network_difficulty > 0))
        return (struct retarget_forecast){NAN, NAN};
    return retarget_forecast((struct retarget_pace){pool->network_difficulty, pool->node.height,
                                                    snapshot->steady_rate,
                                                    pool->node.block_interval});
}

static struct forecast forecast_for(const struct snapshot *snapshot,
                                    const struct pool_snapshot *pool)
{
    struct forecast out = {NAN, NAN, forecast_difficulty(snapshot, pool)};
    if (!(snapshot->steady_rate > 0))
        return out;
    double search = pool->network_difficulty * TARGET_HASHES_PER_DIFFICULTY / snapshot->steady_rate;
    double block_time = search + pool->node.block_interval;
    const struct chain *chain = pool->node.identity.chain;
    if (snapshot->mining_power > 0)
        out.cost_per_block = cost_of(snapshot, snapshot->mining_power, search);
    if (chain && pool->payout.decoded && block_time >= SHORTEST_BLOCK_TIME)
        out.coins_per_day = (double)pool->payout.paid / pow(10, chain->decimals) * DAY / block_time;
    return out;
}

void forecast_update(struct snapshot *snapshot)
{
    if (strcmp(snapshot->state, "mining") == 0)
        snapshot->mining_power = snapshot->power;
    snapshot->cost_per_day = cost_of(snapshot, snapshot->power, DAY);
    for (size_t i = 0; i < snapshot->pool_count; i++)
        snapshot->forecasts[i] = forecast_for(snapshot, &snapshot->pools[i]);
}
