/* One POST to a webhook, through libcurl on the loop. */
#pragma once

#include "daemon/base/net/network.h"
#include "daemon/report/notify/outbox.h"

/* Copies what it needs of the webhook, and frees the payload's body. `done` is called once, from
 * the loop, and the post is gone by then. */
struct post *post_start(struct network *network, const struct notify_config *webhook,
                        struct payload payload,
                        void (*done)(void *context, const struct delivery *delivery),
                        void *context);

/* Drops the connection at once. No call follows. */
void post_cancel(struct post *post);
