/* The problems of all pools and nodes together. They have no subject. */
#include "common/memory.h"
#include "daemon/report/snapshot.h"

#include <string.h>

/* It begins when all are down, and lasts until one is up, even if a reload adds a pool meanwhile.
 */
static bool has_no_pool(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    (void)index;
    bool has_begun = problems_latest(&snapshot->problems, out->kind->name);
    for (size_t i = 0; i < snapshot->pool_count; i++)
        if (has_begun ? snapshot->pools[i].up : strcmp(snapshot->pools[i].state, "down") != 0)
            return false;
    if (snapshot->pool_count == 1)
        return problem_cause(out, "%s gives no job, and there is no backup",
                             snapshot->pools->name) &&
               problem_advice(out, "mining resumes when it gives a job; a second [[pool]] would "
                                   "take over meanwhile");
    return problem_cause(out, "none of the %zu gives a job", snapshot->pool_count) &&
           problem_advice(out, "see why each is down; mining resumes when one of them gives a job");
}

static const struct problem_ending mining_on = {"mining_on", "a pool is up again"};

static const struct problem_kind kinds[] = {
    {"no_pool", "no pool is up, so nothing is being mined", SEVERITY_ERROR, has_no_pool,
     .telling = TELL_ADVICE, .ending = &mining_on},
};

static bool name_all_pools(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    (void)out;
    return index == 0 && snapshot->pool_count;
}

const struct problem_family mining_problems = {kinds, COUNT_OF(kinds), NOTIFY_POOL, name_all_pools};
