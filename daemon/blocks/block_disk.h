/* Keeps a store's blocks in the database: it loads those that are unsettled, and saves each change.
 */
#pragma once

#include "daemon/base/database/database.h"
#include "daemon/blocks/block_store.h"

/* Starts to load. `store` outlives the call of block_disk_free. */
struct block_disk *block_disk_open(uv_loop_t *loop, struct database *database,
                                   struct block_store *store);

/* Call it once the store's nodes are detached, and before database_close. */
void block_disk_close(struct block_disk *disk);

/* Logs each block that could not be saved, and one that waits to be sent whole. Call it when the
 * loop has run for the last time. */
void block_disk_free(struct block_disk *disk);
