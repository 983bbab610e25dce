#include "daemon/mining/verdict.h"

#include <math.h>

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICTS] = {
        [VERDICT_ACCEPTED] = "accepted", [VERDICT_REJECTED] = "rejected",
        [VERDICT_STALE] = "stale",       [VERDICT_UNANSWERED] = "unanswered",
        [VERDICT_WITHHELD] = "withheld",
    };
    return names[verdict];
}

bool share_is_counted(const struct share *share, enum verdict verdict)
{
    return !share->is_block_only || verdict == VERDICT_ACCEPTED;
}

void share_totals_add(struct share_totals *totals, const struct share *share, enum verdict verdict,
                      double unix_time)
{
    if (!share_is_counted(share, verdict))
        return;
    totals->shares[verdict]++;
    totals->difficulty[verdict] += share->difficulty;
    if (verdict == VERDICT_STALE && share->is_answered) {
        totals->stale_answers++;
        totals->stale_answer_difficulty += share->difficulty;
    }
    totals->best_share = fmax(totals->best_share, target_difficulty(share->hash));
    if (verdict == VERDICT_ACCEPTED)
        totals->last_accepted = unix_time;
}
