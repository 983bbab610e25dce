/* Follows the problems from one snapshot to the next. It remembers when each began, and publishes
 * each beginning and end as an event, which is how the log and the webhooks learn of them. */
#pragma once

#include "daemon/report/snapshot.h"

/* Replaces `snapshot->problems`, which are those of the last review, with the present ones. `now`
 * is on the events' clock. Free the list with problems_free at the end. */
void problems_review(struct snapshot *snapshot, double now);
