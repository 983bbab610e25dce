/* What became of a share. Every share ends in exactly one of these. */
#pragma once

#include "daemon/mining/job.h"

enum verdict {
    VERDICT_ACCEPTED,
    VERDICT_REJECTED,
    VERDICT_STALE,      /* its job or connection had ended, by the pool's word or by ours */
    VERDICT_UNANSWERED, /* sent, but no reply came in time, or the connection ended first */
    VERDICT_WITHHELD,   /* not sent: the pool's rules changed, or too many await a reply */
    VERDICTS
};

/* Returns its name in status, metrics and the share log, such as "accepted". */
const char *verdict_name(enum verdict verdict);

struct share_totals {
    uint64_t shares[VERDICTS];
    double difficulty[VERDICTS];    /* summed, as the pool credits it */
    uint64_t stale_answers;         /* the stale shares that the peer itself refused */
    double stale_answer_difficulty; /* their sum */
    uint64_t blocks;      /* accepted and not orphaned since, by the block store's count */
    double best_share;    /* the highest difficulty that a share's hash reached */
    double last_accepted; /* Unix time; 0 for never */
};

/* Returns whether the verdict says anything of the pool. It has every right to refuse or ignore a
 * block that is not a share by its rules. */
bool share_is_counted(const struct share *share, enum verdict verdict);

/* Adds the share, if it is counted. `unix_time` is the present. */
void share_totals_add(struct share_totals *totals, const struct share *share, enum verdict verdict,
                      double unix_time);
