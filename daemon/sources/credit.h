/* Judges from a pool's replies whether the work that it is sent counts. */
#pragma once

#include "daemon/mining/job.h"

/* It starts zeroed, and lasts from one connection to the next. */
struct credit {
    double reject_part;     /* of the recent shares on this connection, from 0 to 1 */
    double rejecting_since; /* the last time that this part was tolerable */
    uint64_t last_sent;     /* a share's serial number */
    uint64_t last_answered; /* the highest one that got a reply */
    double awaited_since;   /* while these two differ, since when no reply has come */
    bool may_batch;         /* the pool may be holding its replies back on purpose */
    bool is_silent;         /* a share after that one has been given up as unanswered */
    double silent_since;    /* when the first such share was sent */
    bool is_in_doubt;       /* work went uncredited, and no share has been accepted since */
};

/* Notes that a new connection begins. */
void credit_begin(struct credit *credit, double now);

/* Gives a share that is about to be sent its serial number and its time. `is_alone` says that
 * no other share is pending. */
void credit_note_share(struct credit *credit, struct share *share, bool is_alone, double now);

/* Returns the seconds for which a reply has been due and none has come, or 0. */
double credit_silence(const struct credit *credit, double now);

/* Notes a reply to a share. Returns false if the pool has been refusing nearly all of them. */
bool credit_note_reply(struct credit *credit, const struct share *share, bool is_accepted,
                       double now);

/* Notes that a share will get no reply, because its time is up or its connection has ended. */
void credit_note_silence(struct credit *credit, const struct share *share);

/* Returns false if the pool has answered neither a share that was given up nor any later one, and
 * that share was sent at least SOURCE_REPLY_TIMEOUT ago. */
bool credit_check_silence(struct credit *credit, double now);

/* Counts a share that got no reply as a refused one, and returns as credit_note_reply does. */
bool credit_note_loss(struct credit *credit, double now);
