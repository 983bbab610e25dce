/* The totals over every run that has used one state folder. */
#pragma once

#include "daemon/base/database/database.h"
#include "daemon/blocks/lifetime.h"

/* Keep it in place from totals_open until the database is closed. */
struct totals {
    struct database *database;
    struct lifetime lifetime; /* what is stored, and all of this run; `blocks` is not kept here */
    uint64_t unlisted_blocks; /* accepted ones that the first release counted without a record */
    struct lifetime unsaved;
};

/* Starts to load the stored totals. */
void totals_open(struct totals *totals, struct database *database);

/* Adds to the totals. They are saved at once for a new best share, and otherwise each time that
 * `seconds` has grown by 30. */
void totals_add(struct totals *totals, const struct lifetime *more);

void totals_save(struct totals *totals);
