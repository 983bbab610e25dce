/* The problems that only a node can have. Its others are those of any pool. */
#include "common/memory.h"
#include "common/text/units.h"
#include "daemon/report/snapshot.h"

enum {
    /* Seconds. On Bitcoin, chance gives such a gap less than once in 10^10 years. */
    LONG_GAP = 6 * 3600,
    /* Core itself no longer calls a chain synced whose tip is this old. */
    DEAD_GAP = 24 * 3600,
    /* A difficulty that will grow by less than this factor leaves every miner in the race. */
    NOTABLE_RISE = 4,
};

/* A test chain stands still when nobody needs it, and an unknown one may have no other miner. */
static bool is_stalled(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    const struct node_facts *node = &pool->node;
    if (!pool->up || chain_is_test(&node->identity) ||
        node->tip_age < LONG_GAP + node->block_interval)
        return false;
    if (node->tip_age >= DEAD_GAP && node->identity.chain != &chain_unknown)
        out->severity = SEVERITY_ERROR;
    return problem_cause(out, "its last block, at height %u, is %s old", node->height - 1,
                         units_duration(node->tip_age).text) &&
           problem_advice(out, "compare that height with a block explorer's; if the chain has "
                               "gone on without this node, check its peers and its release");
}

static bool hides_sync(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    return pool->up && pool->node.hides_sync &&
           problem_cause(out, "it forbids the calls that would show a reindex, during which a "
                              "block can damage its chain") &&
           problem_advice(out, "add getblockchaininfo and getmempoolinfo to this user's "
                               "rpcwhitelist, and restart the node");
}

static bool will_get_harder(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    struct retarget_forecast forecast = forecast_difficulty(snapshot, pool);
    return forecast.difficulty >= NOTABLE_RISE * pool->network_difficulty &&
           problem_cause(out, "at this pace, its difficulty will rise from %s to %s in %s",
                         units_difficulty(pool->network_difficulty).text,
                         units_difficulty(forecast.difficulty).text,
                         units_duration(forecast.seconds).text) &&
           problem_advice(out, "set max_difficulty to what the slowest of its miners can follow");
}

static const struct problem_kind kinds[] = {
    {"chain_stalled", "is on a chain that stands still", SEVERITY_WARNING, is_stalled,
     .telling = TELL_ALL},
    {"node_hides_sync", "does not tell whether it has caught up", SEVERITY_WARNING, hides_sync,
     .telling = TELL_ALL},
    {"difficulty_rising", "will get harder to mine", SEVERITY_WARNING, will_get_harder,
     .telling = TELL_ALL},
};

static bool name_node(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    return pool_problems.name(snapshot, index, out);
}

const struct problem_family node_problems = {kinds, COUNT_OF(kinds), NOTIFY_POOL, name_node};
