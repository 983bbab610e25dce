/* Keeps the rig's pauses in the database, so that a card that its owner has paused does not start
 * by itself after a restart or a crash. */
#pragma once

#include "daemon/base/database/database.h"
#include "daemon/mining/devices/rig.h"

/* Starts to load the stored pauses into `rig`, which must last until the database is closed. The
 * log names the devices that they hold. */
void stored_pauses_load(struct database *database, struct rig *rig);

/* Stores the rig's pauses. Call it after each `pause` and `resume`. */
void stored_pauses_save(struct database *database, const struct rig *rig);
