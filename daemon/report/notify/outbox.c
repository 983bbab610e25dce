#include "daemon/report/notify/outbox.h"

#include <math.h>

enum {
    /* Seconds of back-off, which doubles from the first. The longest is also how late a notice can
     * be after its receiver has come back. */
    FIRST_RETRY = 1,
    LONGEST_RETRY = 10 * 60,
    /* A day's quota is the longest wait with a reason. More is the receiver's mistake. */
    LONGEST_RETRY_AFTER = 24 * 60 * 60,
    /* Requests that need no spacing between them, so that a block's verdict follows its finding at
     * once. Each service allows a short burst. */
    BURST = 3,
};

static void remove_notice(struct outbox *outbox, size_t index, bool is_dropped)
{
    if (outbox->removed)
        outbox->removed(outbox->context, json_array_get(outbox->notices, index), is_dropped);
    json_array_remove(outbox->notices, index);
    outbox->dropped += is_dropped;
    outbox->delivered += !is_dropped;
}

void outbox_add(struct outbox *outbox, json_t *notice)
{
    json_array_append(outbox->notices, notice);
    if (notice_is_block(notice))
        outbox->retry_at = 0;
    size_t count = json_array_size(outbox->notices), index = outbox->sending;
    if (count <= OUTBOX_SIZE || index + 1 == count)
        return;
    while (index < count && notice_is_block(json_array_get(outbox->notices, index)))
        index++;
    remove_notice(outbox, index < count ? index : outbox->sending, true);
}

bool outbox_take(struct outbox *outbox, enum notify_format format, double now, struct payload *out)
{
    if (outbox->sending || !json_array_size(outbox->notices) || now < outbox->retry_at ||
        now < outbox->not_before || now < outbox->spaced_until)
        return false;
    *out = payload_make(format, outbox->notices);
    outbox->sending = out->count;
    outbox->spaced_until =
        fmax(outbox->spaced_until, now - (BURST - 1) * out->spacing) + out->spacing;
    return true;
}

/* Bad Request, Content Too Large and Unprocessable Content: sent again, the same notices would get
 * the same answer and hold up the rest. */
static bool refuses_content(long status)
{
    return status == 400 || status == 413 || status == 422;
}

/* Unauthorized, Forbidden, Not Found and Gone: the URL is wrong or revoked, and Discord bans the
 * address of a client that keeps trying one. */
static bool refuses_url(long status)
{
    return status == 401 || status == 403 || status == 404 || status == 410;
}

void outbox_settle(struct outbox *outbox, const struct delivery *delivery, double now)
{
    bool has_failed = *delivery->error.message;
    while (outbox->sending) {
        size_t index = --outbox->sending;
        if (!has_failed || (refuses_content(delivery->status) &&
                            !notice_is_block(json_array_get(outbox->notices, index))))
            remove_notice(outbox, index, has_failed);
    }
    double back_off = refuses_url(delivery->status)
                          ? LONGEST_RETRY
                          : fmin(FIRST_RETRY * exp2(outbox->failures), LONGEST_RETRY);
    outbox->retry_at = has_failed ? now + back_off : 0;
    outbox->failures = has_failed ? outbox->failures + 1 : 0;
    outbox->not_before = now + fmin(delivery->retry_after, LONGEST_RETRY_AFTER);
}
