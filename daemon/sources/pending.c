#include "daemon/sources/pending.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

struct disputed_share {
    struct pending_share *entry;
    char *reason, *reply;
    double refused_at;
    struct disputed_share *next;
};

void pending_add(struct pending *pending, uint64_t id, const struct share *share, double now)
{
    struct pending_share *entry = memory_new(sizeof *entry);
    *entry = (struct pending_share){.id = id, .sent = now, .share = *share};
    *(pending->oldest ? &pending->newest->next : &pending->oldest) = entry;
    pending->newest = entry;
    pending->count++;
}

const struct pending_share *pending_find(const struct pending *pending, uint64_t id)
{
    const struct pending_share *entry = pending->oldest;
    while (entry && entry->id != id)
        entry = entry->next;
    return entry;
}

/* Returns the entry, which the caller frees, or NULL. */
static struct pending_share *take(struct pending *pending, uint64_t id)
{
    struct pending_share *before = NULL, *entry = pending->oldest;
    for (; entry && entry->id != id; entry = entry->next)
        before = entry;
    if (!entry)
        return NULL;
    *(before ? &before->next : &pending->oldest) = entry->next;
    if (entry == pending->newest)
        pending->newest = before;
    pending->count--;
    return entry;
}

bool pending_settle(struct pending *pending, const struct source_listener *listener, uint64_t id,
                    enum verdict verdict, const char *reason, const char *reply, double now)
{
    struct pending_share *entry = take(pending, id);
    if (!entry)
        return false;
    listener->verdict(listener->context, &entry->share, verdict, reason, reply, now - entry->sent);
    free(entry);
    return true;
}

void pending_refuse(struct pending *pending, const struct source_listener *listener, uint64_t id,
                    const struct refusal *refusal, struct job_check check, double now)
{
    bool has_ended = check.has_ended(check.jobs, pending_find(pending, id)->share.token);
    if (has_ended || !refusal->claims_stale) {
        pending_settle(pending, listener, id, has_ended ? VERDICT_STALE : VERDICT_REJECTED,
                       refusal->reason, refusal->reply, now);
        return;
    }
    struct disputed_share disputed = {take(pending, id), memory_format("%s", refusal->reason),
                                      memory_format("%s", refusal->reply), now, pending->disputed};
    pending->disputed = memory_copy(&disputed, sizeof disputed);
}

void pending_resolve(struct pending *pending, const struct source_listener *listener,
                     struct job_check check, double now)
{
    for (struct disputed_share **link = &pending->disputed, *each; (each = *link);) {
        bool has_ended = check.has_ended(check.jobs, each->entry->share.token);
        if (!has_ended && now - each->refused_at < PENDING_JOB_WAIT) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        listener->verdict(listener->context, &each->entry->share,
                          has_ended ? VERDICT_STALE : VERDICT_REJECTED, each->reason, each->reply,
                          each->refused_at - each->entry->sent);
        free(each->entry);
        free(each->reason);
        free(each->reply);
        free(each);
    }
}

bool pending_expire(struct pending *pending, const struct source_listener *listener,
                    double deadline, const char *reason)
{
    bool has_expired = false;
    while (pending->oldest && pending->oldest->sent < deadline)
        has_expired = pending_settle(pending, listener, pending->oldest->id, VERDICT_UNANSWERED,
                                     reason, "", NAN);
    return has_expired;
}
