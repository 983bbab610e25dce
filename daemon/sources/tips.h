/* The latest tips of one source, by which we see that another source has fallen behind it. A tip is
 * the block on which a job builds.
 *
 * A source is behind if another has had its tip and has since moved on. Only sources on one chain
 * ever have a tip in common, so those on different chains are never compared. */
#pragma once

#include "common/pow/hash.h"
#include "config/config.h"

enum {
    /* Sources are compared at each tick, so a source is found out long before so many tips pass. */
    TIPS_KEPT = 64,
    /* Seconds for which a source may stay on a tip that another has left. A block crosses the
     * network in a second or two, and a busy node takes a few more for its next template. */
    TIPS_GRACE = 15,
};

struct tip {
    uint8_t hash[HASH_SIZE];
    uint32_t height;   /* of the job on it; 0 if that is not known */
    double difficulty; /* the network's; NAN if that is not known */
    double seen;       /* when the source's first job on it came */
};

/* It starts zeroed. */
struct tips {
    struct tip ring[TIPS_KEPT]; /* each tip follows the one before it on one chain */
    size_t total;

    /* These say who has moved on from the latest tip. They hold until that tip changes. */
    unsigned lag; /* the most tips that another source has had since, or 0 */
    char leader[CONFIG_NAME_SIZE];
    double left_at; /* when a source first moved on */
};

/* Notes the tip of a source's job, which may be the same as before. */
void tips_note(struct tips *tips, const struct tip *tip);

/* Notes in `tips` how far the source called `name`, with the tips `other`, is ahead. */
void tips_compare(struct tips *tips, const struct tips *other, const char *name);

/* Returns whether another source moved on from the latest tip more than TIPS_GRACE ago. */
bool tips_is_behind(const struct tips *tips, double now);
