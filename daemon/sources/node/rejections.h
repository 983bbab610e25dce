/* Stops mining on a node that rejects our blocks, since the next would most likely be lost too. */
#pragma once

#include "daemon/sources/node/node.h"

/* Notes that the node has accepted a block of ours. */
void rejections_note_success(struct node *node);

/* Notes that it has rejected one, and may end the source. `reason` is the node's own, or NULL if it
 * took the block and keeps it off its best chain. */
void rejections_note(struct node *node, const char *reason);

/* Returns the failure with which a rejection ended an earlier session, or one without a cause. It
 * holds until the node or the daemon has been restarted. */
struct failure rejections_lasting_failure(const struct node *node);
