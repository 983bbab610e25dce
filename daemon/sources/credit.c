#include "daemon/sources/credit.h"

#include "daemon/sources/source.h"

enum {
    /* The part of replies that are refusals is averaged over about so many. It passes the limit
     * below after 15 refusals in a row, and never while one share in five is accepted. */
    REPLIES_AVERAGED = 8,
    /* Seconds. A retarget can have all the shares in flight refused, but that is over sooner. */
    REJECTING_TIME = 2,
};

static const double reject_limit = 0.85;

void credit_begin(struct credit *credit, double now)
{
    credit->reject_part = 0;
    credit->rejecting_since = now;
    credit->may_batch = false;
}

void credit_note_share(struct credit *credit, struct share *share, bool is_alone, double now)
{
    if (is_alone || credit->last_answered == credit->last_sent)
        credit->awaited_since = now;
    share->serial = ++credit->last_sent;
    share->sent = now;
}

double credit_silence(const struct credit *credit, double now)
{
    bool is_due = credit->last_answered < credit->last_sent && !credit->may_batch;
    return is_due ? now - credit->awaited_since : 0;
}

static bool doubt(struct credit *credit)
{
    credit->is_in_doubt = true;
    credit->is_silent = false;
    return false;
}

static bool average_in(struct credit *credit, bool is_accepted, double now)
{
    credit->reject_part += (!is_accepted - credit->reject_part) / REPLIES_AVERAGED;
    if (credit->reject_part < reject_limit)
        credit->rejecting_since = now;
    return is_accepted || now - credit->rejecting_since < REJECTING_TIME || doubt(credit);
}

bool credit_note_reply(struct credit *credit, const struct share *share, bool is_accepted,
                       double now)
{
    if (share->serial > credit->last_answered)
        credit->last_answered = share->serial;
    credit->awaited_since = now;
    credit->is_silent = false;
    credit->is_in_doubt &= !is_accepted;
    return average_in(credit, is_accepted, now);
}

void credit_note_silence(struct credit *credit, const struct share *share)
{
    if (credit->is_silent || share->serial < credit->last_answered)
        return;
    credit->is_silent = true;
    credit->silent_since = share->sent;
}

bool credit_check_silence(struct credit *credit, double now)
{
    return !credit->is_silent || now - credit->silent_since < SOURCE_REPLY_TIMEOUT || doubt(credit);
}

bool credit_note_loss(struct credit *credit, double now)
{
    return average_in(credit, false, now);
}
