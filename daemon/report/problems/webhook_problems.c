/* The problems of a webhook. */
#include "common/memory.h"
#include "daemon/report/snapshot.h"

#include <inttypes.h>

static bool is_failing(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct webhook_snapshot *webhook = &snapshot->webhooks[index];
    return *webhook->error && problem_cause(out, "%s", webhook->error) &&
           problem_advice(out, "%stry it with \"hashwarp notify --test\"",
                          webhook->waiting ? "its notices wait, and are sent again; " : "");
}

static bool has_dropped(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct webhook_snapshot *webhook = &snapshot->webhooks[index];
    out->since = webhook->last_drop;
    return webhook->dropped && snapshot->time - webhook->last_drop < PROBLEM_AFTERMATH &&
           problem_cause(out,
                         "it will never get %" PRIu64 " of this run's notices, which it refused or "
                         "did not take in time",
                         webhook->dropped) &&
           problem_advice(out,
                          "the log has what they said; try it with \"hashwarp notify --test\"");
}

static const struct problem_kind kinds[] = {
    {"webhook_failing", "does not take notices", SEVERITY_WARNING, is_failing,
     .telling = TELL_ADVICE},
    {"notices_dropped", "has missed notices", SEVERITY_WARNING, has_dropped, .telling = TELL_ALL},
};

static bool name_webhook(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    snprintf(out->label, sizeof out->label, "webhook %zu", index + 1);
    return index < snapshot->webhook_count;
}

/* No webhook is told: a notice about a queue that is full would only push another out of it. */
const struct problem_family webhook_problems = {kinds, COUNT_OF(kinds), 0, name_webhook};
