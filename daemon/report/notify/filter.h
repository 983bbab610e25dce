/* Decides which events become notices. A block's finding and each new verdict do. Of any other
 * state, the first few changes pass at once, and later ones are summarized at growing intervals, so
 * that a cause that flaps is no flood. The latest state is always told in the end. It does no I/O.
 */
#pragma once

#include "common/pow/hash.h"
#include "common/text/hex.h"
#include "daemon/report/notify/notice.h"

enum {
    /* Far more than ever wait for a verdict at once. Beyond it, a verdict may be told twice. */
    FILTER_BLOCKS = 64
};

/* Set the first two fields, and leave the rest zeroed. */
struct notice_filter {
    void *context;
    /* Borrows the notice. It must not call this filter. */
    void (*pass)(void *context, enum notify_topic topic, json_t *notice);

    struct watched_state *states;
    size_t count;
    struct told_block {
        char hash[HEX_SIZE(HASH_SIZE)], state[16];
    } blocks[FILTER_BLOCKS]; /* a ring */
    size_t block_total;
};

void notice_filter_offer(struct notice_filter *filter, const struct event *event, double now);

/* Passes the summaries that are due. Call it about once a second. */
void notice_filter_tick(struct notice_filter *filter, double now);

void notice_filter_free(struct notice_filter *filter);
