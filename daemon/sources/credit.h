/* Judges from a pool's replies whether the work that it is sent counts. */
#pragma once

#include <stdbool.h>

/* It starts zeroed, and lasts from one connection to the next. Times are the pool's clock's. */
struct credit {
    double reject_part;     /* of the recent shares on this connection, from 0 to 1 */
    double rejecting_since; /* the last time that this part was tolerable */
    bool is_awaited;        /* a share has been sent since the last reply */
    double awaited_since;   /* when the first of those was sent */
    bool is_in_doubt;       /* work went uncredited, and no share has been accepted since */
};

/* Notes that a new connection begins. */
void credit_begin(struct credit *credit, double now);

/* Notes that a share was sent. */
void credit_note_share(struct credit *credit, double now);

/* Notes a reply to a share. Returns false if the pool has been refusing nearly all of them. */
bool credit_note_reply(struct credit *credit, bool is_accepted, double now);

/* Counts a share that got no reply as a refused one, and returns as credit_note_reply does. */
bool credit_note_loss(struct credit *credit, double now);

/* Notes that a share will get no reply. Returns false if no other has had one either for too long,
 * counting from a share that was sent before `sent_before`. */
bool credit_note_silence(struct credit *credit, double sent_before, double now);
