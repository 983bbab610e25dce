/* Takes a kind of problem through its life, and through every view that can be had without a
 * daemon. scenarios/monitoring/test_problems.py adds top, doctor and real webhooks, and page/ the
 * page; those treat every kind alike. */
#pragma once

#include "daemon/report/snapshot.h"

struct problem_case {
    const char *kind;
    /* Brings the problem about in a sound snapshot, which has gpu0, gpu1, the pool "main" that is
     * mined, the node "backup" that is ready, and one webhook. */
    void (*spoil)(struct snapshot *snapshot);
    const char *subject; /* NULL for none */
    enum severity severity;
    const char *cause, *advice; /* some words of each */
};

/* Runs the cases. It fails unless each kind of the family has one, and a row in the manual. */
void problem_fixture_check(const struct problem_family *family, const struct problem_case *cases,
                           size_t count);

/* Makes the snapshot sound, at a time of PROBLEM_FIXTURE_TIME. Its list of problems stays. */
void problem_fixture_heal(struct snapshot *snapshot);

/* Marks a pool as down. */
void problem_fixture_take_down(struct pool_snapshot *pool, const char *reason);

enum {
    PROBLEM_FIXTURE_TIME = 1800000000
};
