/* The Stratum V1 requests that mining does not need: whether and when each is made.
 *
 * None may keep us from a pool that a plain client could mine on, or lower what it credits. So a
 * request after which connections end is left out of later ones, until the pool's settings change.
 *
 * Pools start at a difficulty that is meant for ASICs, so we suggest one that fits our rate. yiimp
 * applies a suggestion at once and does not announce it. It states the difficulty only after a
 * log-in, so it gets the suggestion before that. So does any other pool that says `true` to a
 * suggestion and sets no difficulty within a second, on a new connection. */
#pragma once

#include "daemon/sources/stratum1/messages.h"

enum request_id {
    ID_CONFIGURE = 1,
    ID_SUBSCRIBE,
    ID_AUTHORIZE,
    ID_EXTRANONCE,
    ID_SUGGEST,
    ID_FIRST_SHARE,
};

/* The state of one connection. Set `messages`, and leave the rest zeroed. */
struct optional_requests {
    struct messages *messages;
    bool has_had_job;
    bool is_watching; /* a request was made a moment ago, at `asked_at` */
    double asked_at;

    double suggestion;          /* 0 until one is made */
    unsigned difficulties;      /* how many the pool has set */
    bool is_suggestion_granted; /* the pool said `true` to it, at `granted_at` */
    double granted_at;
    bool is_suggestion_settled; /* the pool has since said what the difficulty is */
};

/* Asks for version rolling, if that is wanted and safe. Returns the mask asked for, or 0. */
uint32_t optional_configure(struct optional_requests *requests);

/* Makes the requests that come just before the log-in. Returns false, having made none, if they
 * need the rate and it is not known yet, unless `is_overdue`. */
bool optional_before_login(struct optional_requests *requests, double hashrate, bool is_overdue,
                           double now);

/* Makes the requests that follow the log-in. */
void optional_after_login(struct optional_requests *requests, double hashrate, double now);

/* Notes the pool's reply to the suggestion. */
void optional_note_reply(struct optional_requests *requests, bool is_granted, double now);

/* Notes a difficulty that the pool has set. */
void optional_note_difficulty(struct optional_requests *requests, double difficulty);

/* Notes a job. Returns false if a new connection is needed, to ask for more. */
bool optional_note_job(struct optional_requests *requests);

/* Call this often once logged in. Returns false if a new connection is needed, because it is no
 * longer known what the pool credits for a share. */
bool optional_tick(struct optional_requests *requests, double hashrate, double now);

/* Notes that the connection has ended, other than by a reconnect or a redirect. */
void optional_note_end(struct optional_requests *requests);
