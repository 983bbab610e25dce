/* Tells the webhooks of [[notify]] about events. Each has an outbox of its own, so that a dead one
 * delays no other, and nothing here ever waits. */
#pragma once

#include "daemon/base/database/database.h"
#include "daemon/base/net/network.h"
#include "daemon/report/snapshot.h"

/* Subscribes to the events. It touches no disk or network until a webhook is configured. The
 * network and the database must outlive it. The notices of blocks are kept in the database until
 * they are delivered. */
struct notifier *notifier_open(struct network *network, struct database *database);

/* Call it at the start and at each reload. A webhook whose URL stays keeps what waits for it. The
 * blocks' notices of one whose URL has gone pass to the new ones, so fixing a URL loses none. */
void notifier_configure(struct notifier *notifier, const struct config *config);

/* Sends what is due. Call it about ten times a second. */
void notifier_tick(struct notifier *notifier, double now);

/* Returns whether a notice waits for a webhook whose last delivery did not fail. */
bool notifier_is_delivering(const struct notifier *notifier);

/* Fills in `webhooks` and `webhook_count`. */
void notifier_describe(const struct notifier *notifier, struct snapshot *out);

/* Abandons the deliveries under way. Blocks' notices are sent at the next start. Call it before
 * database_close. */
void notifier_close(struct notifier *notifier);
