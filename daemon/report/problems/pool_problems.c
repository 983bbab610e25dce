/* The problems of one pool or node. */
#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/report/snapshot.h"

#include <string.h>

enum {
    /* One share in four is far more than a change of difficulty or of block ever costs. */
    REJECTED_ONE_IN = 4,
    /* Seconds. A pool that restarts is no news. A failover, or that no pool is up, is told at once.
     */
    OUTAGE_PATIENCE = 60,
};

static bool is_node(const struct pool_snapshot *pool)
{
    return strcmp(pool->protocol, "node") == 0;
}

static bool is_down(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct pool_snapshot *pool = &snapshot->pools[index];
    if (strcmp(pool->state, "down") != 0)
        return false;
    out->severity = SEVERITY_ERROR;
    for (size_t i = 0; i < snapshot->pool_count; i++)
        if (snapshot->pools[i].up)
            out->severity = SEVERITY_WARNING;
    return problem_cause(out, "%s", pool->reason) &&
           problem_advice(out, "it is tried again; \"hashwarp doctor\" tests each step");
}

static bool pays_doubtfully(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct payout *payout = &snapshot->pools[index].payout;
    if (payout->problem == PAYOUT_SHORT)
        out->severity = SEVERITY_ERROR;
    return payout->problem && problem_cause(out, "%s", payout_warning(payout).message) &&
           problem_advice(out, "check the address in user or payout_address, or choose another "
                               "pool");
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

static const struct problem_ending payout_good = {"payout_good", "no longer has a payout warning"};

static const struct problem_kind kinds[] = {
    {"pool_down", "is down", SEVERITY_WARNING, is_down, .telling = TELL_ADVICE,
     .patience = OUTAGE_PATIENCE},
    {"payout_warning", "may not pay you", SEVERITY_WARNING, pays_doubtfully, .telling = TELL_ADVICE,
     .ending = &payout_good},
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
