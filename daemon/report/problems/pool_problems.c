/* The problems of one pool or node. */
#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/report/snapshot.h"

#include <math.h>
#include <string.h>

enum {
    /* One share in four is far more than a change of difficulty or of block ever costs. */
    REJECTED_ONE_IN = 4,
    /* Seconds. A pool that restarts is no news. A failover, or that no pool is up, is told at once.
     */
    OUTAGE_PATIENCE = 60,
    /* Seconds. Even a busy pool behind Tor answers a share sooner. */
    LATE_REPLY = 10,
};

static bool is_node(const struct pool_snapshot *pool)
{
    return strcmp(pool->protocol, "node") == 0;
}

static bool is_down(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    if (pool->failure.cause == FAILURE_NONE)
        return false;
    out->severity = SEVERITY_ERROR;
    for (size_t i = 0; i < snapshot->pool_count; i++)
        if (snapshot->pools[i].up)
            out->severity = SEVERITY_WARNING;
    problem_cause(out, "%s", pool->failure.reason);
    const char *advice = failure_advice(&pool->failure);
    if (pool->is_retry_useless)
        return problem_advice(out, "%s; until something is changed, retrying is of no use", advice);
    if (isnan(pool->retry_in)) /* doctor makes only one attempt */
        return problem_advice(out, "%s", advice);
    if (pool->retry_in < 1)
        return problem_advice(out, "%s; the next attempt is under way", advice);
    return problem_advice(out, "%s; the next attempt is in %s", advice,
                          units_duration(round(pool->retry_in)).text);
}

static bool is_behind(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    if (pool->active)
        out->severity = SEVERITY_ERROR;
    return pool->blocks_behind &&
           problem_cause(out,
                         "its jobs build on a block that is at least %u behind the tip of %s, so "
                         "they cannot pay",
                         pool->blocks_behind, pool->leader) &&
           problem_advice(out, "%s; until it catches up, it is mined only while no other is up",
                          is_node(pool) ? "check the node's peers and its log"
                                        : "tell its operator that its node has stalled");
}

static bool is_silent(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    out->since = snapshot->time - pool->silent_for;
    return pool->silent_for >= LATE_REPLY &&
           problem_cause(out, "it has answered no share for %s",
                         units_duration(round(pool->silent_for)).text) &&
           problem_advice(out, "check this machine's network; the pool is left unless it answers "
                               "soon");
}

/* A backup's probation costs nothing, so it shows only if the pool would be mined without it. */
static bool is_on_probation(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    if (!(pool->failback_in > 0) || pool->active)
        return false;
    bool is_due = pool->weight && strcmp(snapshot->strategy, "split") == 0;
    for (size_t i = 0; i < snapshot->pool_count; i++)
        is_due |= snapshot->pools[i].active && snapshot->pools[i].priority > pool->priority;
    return is_due &&
           problem_cause(out, "it was down, and has not yet been up for failback_delay") &&
           problem_advice(out, "it is mined again in %s, or at once after \"hashwarp switch %s\"",
                          units_duration(ceil(pool->failback_in)).text, pool->name);
}

static bool pays_doubtfully(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct payout *payout = &snapshot->pools[index].payout;
    if (payout->problem == PAYOUT_SHORT)
        out->severity = SEVERITY_ERROR;
    return payout->problem && problem_cause(out, "%s", payout_cause(payout).message) &&
           problem_advice(out, "%s", payout_advice(payout));
}

/* A node's rejections are lost blocks, each of which is a problem of its own. */
static bool rejects_shares(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    unsigned sent = 0, rejected = 0;
    for (size_t i = 0; i < snapshot->share_count; i++) {
        const struct recent_share *share = &snapshot->shares[i];
        if (strcmp(share->pool, pool->name) == 0) {
            sent++;
            rejected += share->verdict == VERDICT_REJECTED &&
                        snapshot->time - share->time < PROBLEM_AFTERMATH;
        }
    }
    return pool->up && !is_node(pool) && rejected > 1 && REJECTED_ONE_IN * rejected >= sent &&
           problem_cause(out, "it rejected %u of the last %u; its last reason was: %s", rejected,
                         sent, pool->last_reject) &&
           problem_advice(out, "check that this pool and port are for SHA-256d, and run "
                               "\"hashwarp doctor\"");
}

/* A node credits no shares, so nothing is lost by mining to a higher difficulty than its own. */
static bool credits_too_little(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    return pool->active && !is_node(pool) && pool->mining_difficulty > pool->difficulty &&
           problem_cause(out,
                         "at its difficulty of %s, shares would come too fast to be sent, so it "
                         "credits only %.3g%% of the work",
                         units_difficulty(pool->difficulty).text,
                         100 * pool->difficulty / pool->mining_difficulty) &&
           problem_advice(out, "use a port with a difficulty of %s or more",
                          units_difficulty(pool->mining_difficulty).text);
}

static const struct problem_ending payout_good = {"payout_good", "no longer has a payout warning"};

static const struct problem_kind kinds[] = {
    {"pool_down", "is down", SEVERITY_WARNING, is_down, .telling = TELL_ADVICE,
     .patience = OUTAGE_PATIENCE},
    {"pool_behind", "has fallen behind", SEVERITY_WARNING, is_behind, .telling = TELL_ALL},
    {"pool_silent", "does not answer", SEVERITY_WARNING, is_silent, .telling = TELL_ALL,
     .patience = OUTAGE_PATIENCE},
    {"pool_on_probation", "is up again, but not mined yet", SEVERITY_WARNING, is_on_probation,
     .telling = TELL_NOTHING},
    {"payout_warning", "may not pay you", SEVERITY_WARNING, pays_doubtfully, .telling = TELL_ADVICE,
     .ending = &payout_good},
    {"difficulty_too_low", "has too low a difficulty", SEVERITY_WARNING, credits_too_little,
     .telling = TELL_ALL, .patience = OUTAGE_PATIENCE},
    {"shares_rejected", "rejects many shares", SEVERITY_WARNING, rejects_shares,
     .telling = TELL_ALL},
};

static bool name_pool(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    if (index >= snapshot->pool_count)
        return false;
    const struct pool_snapshot *pool = &snapshot->pools[index];
    text_copy(out->subject, sizeof out->subject, pool->name);
    snprintf(out->label, sizeof out->label, "%s %s", is_node(pool) ? "node" : "pool", pool->name);
    return true;
}

const struct problem_family pool_problems = {kinds, COUNT_OF(kinds), NOTIFY_POOL, name_pool};
