/* The search for the first header that meets its own target, by any number of devices.
 *
 * Headers are ordered by their time, and then by their nonce. Devices finish their work in any
 * order, so a hit is the answer only once every header before it has been tried. The answer
 * therefore does not depend on the devices. */
#pragma once

#include "common/pow/target.h"
#include "common/worker/work.h"

/* A header's position is its nonce, plus 2^32 for each second that its time has moved on. */
struct ordered_search {
    uint8_t first[HEADER_SIZE];
    struct target target;
    uint64_t next;     /* the position at which the next work begins */
    uint64_t end;      /* nothing from here on is needed: it is past the last header, or a hit */
    bool has_hit;      /* at `end` */
    uint64_t *pending; /* the position of each work that is given out and has not ended */
    size_t pending_count;
};

/* Begins at the time and nonce of `first`. With `rolls_time`, the last nonce is followed by nonce 0
 * of the next second. It fails if the header's bits are no valid target. */
bool ordered_search_begin(struct ordered_search *search, const uint8_t first[HEADER_SIZE],
                          bool rolls_time, struct error *error);

/* Returns the hashes that a hit takes on average. */
double ordered_search_expected_hashes(const struct ordered_search *search);

/* Fills in the next work, of about `hashes` headers at most, but for its id. It returns false if
 * there is none to give out now. */
bool ordered_search_cut(struct ordered_search *search, double hashes, struct work *work);

/* Takes a header of one of the works that meets the target. */
void ordered_search_add_hit(struct ordered_search *search, const uint8_t header[HEADER_SIZE]);

/* Ends a work. Unless it `is_complete`, the search goes back to where that work began. */
void ordered_search_end_work(struct ordered_search *search, const struct work *work,
                             bool is_complete);

/* Returns whether the outcome is certain. `has_hit` then says whether there is an answer. */
bool ordered_search_is_over(const struct ordered_search *search);

/* Gives the first header that has not been ruled out: the answer once there is one, and until then
 * the place from which another search can go on. */
void ordered_search_header(const struct ordered_search *search, uint8_t out[HEADER_SIZE]);

void ordered_search_free(struct ordered_search *search);
