/* When the search for a node's next block may begin, by `block_interval` and `max_difficulty`.
 *
 * The first counts on our clock, from when we saw the tip. The second counts from one block's time
 * to the next's, since a retarget goes by those. Its clock is the node's, which may be a mock. */
#pragma once

#include "daemon/chain/template.h"
#include "daemon/sources/node/node.h"

/* It starts zeroed. Times are on our clock unless they say otherwise. */
struct pacing {
    double tip_came;
    bool has_seen_tip_come; /* and so it is not the tip that the session began on */

    /* These are of the latest template. */
    double template_came;
    double template_time; /* on the node's clock */
    double spacing;       /* that `max_difficulty` asks for */
};

/* Returns why `max_difficulty` cannot work on this node, or a failure without a cause. */
struct failure pacing_check(const struct node *node);

/* Makes this the node's tip. */
void pacing_note_tip(struct pacing *pacing, struct node *node, const uint8_t hash[HASH_SIZE],
                     uint32_t height, double now);

/* Notes a template that has just come, and makes its parent the node's tip. */
void pacing_note_template(struct pacing *pacing, struct node *node,
                          const struct block_template *template, double now);

/* A block must be made from a template that came at this time or later. */
double pacing_rest_ends(const struct pacing *pacing, const struct node *node);

/* Returns the seconds of rest before each block. */
double pacing_interval(const struct pacing *pacing, const struct node *node);
