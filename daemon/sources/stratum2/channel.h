/* A mining channel's jobs, standard or extended, as the pool's messages make them.
 *
 * A deployed pool may be built on an old release of the Stratum Reference Implementation (SRI). By
 * the release of its libraries, it departs from the specification in these ways:
 *
 *   up to 1.4   It sends the coinbase with its witness. We leave that out of the merkle root.
 *   up to 1.6   It names no group as it opens an extended channel. messages.c reads both forms.
 *   up to 1.6   It judges and credits every job by the latest target, where the specification
 *               applies a target to later jobs only. We do likewise if the log-in looks like such a
 *               pool's, and one rejection corrects a wrong guess.
 *   up to 1.7   It echoes our flags, which would mean "fixed version". stratum2.c knows the echo,
 *               and rolls the version.
 *   from 1.4    It acknowledges ten shares at a time, which is allowed. stratum2.c waits for that.
 */
#pragma once

#include "daemon/sources/protocol.h"
#include "daemon/sources/stratum2/messages.h"

enum {
    /* So many jobs, future and active, are kept. Work is cancelled within milliseconds of a new
     * job, so this is room for a burst of them. */
    CHANNEL_JOBS = 32
};

struct channel {
    uint32_t id, group;
    bool is_extended;
    uint32_t version_mask;
    size_t extranonce_size;
    uint64_t *last_token;
    bool is_old; /* the log-in went as it did with SRI's pools before 2026 */
    enum target_rule target_rule;

    /* For the jobs to come. */
    uint8_t prefix[32];
    size_t prefix_size;
    struct target target;

    /* The latest SetNewPrevHash, and when it came. */
    bool has_tip;
    uint8_t previous_hash[HASH_SIZE];
    uint32_t bits, time;
    double tip_came;

    struct channel_job {
        uint32_t id;
        struct job *job;          /* a future one has no token */
        struct target own_target; /* the one that held as it became active */
    } jobs[CHANNEL_JOBS];
    size_t job_total;
    const struct job *current; /* or NULL */

    /* The ids of the latest active jobs, stale ones too, by the remainders of their tokens. */
    struct channel_token {
        uint64_t token;
        uint32_t id;
    } tokens[CHANNEL_JOBS];
};

/* Sets up the channel from the message that grants it. `last_token` must outlive it. */
bool channel_open(struct channel *channel, const struct v2_message *message, uint32_t version_mask,
                  uint64_t *last_token, struct error *error);

/* Takes any message, and ignores those that are not about its jobs. Fails on an impossible job. */
bool channel_apply(struct channel *channel, const struct v2_message *message, double now,
                   struct error *error);

/* Returns whether the message is for this channel or its group. */
bool channel_is_addressed(const struct channel *channel, const struct v2_message *message);

/* Returns the active job that has this token, or NULL if it is stale. */
const struct channel_job *channel_find(const struct channel *channel, uint64_t token);

/* Gives the pool's id for a job, stale or not. Fails once the job is forgotten. */
bool channel_job_id(const struct channel *channel, uint64_t token, uint32_t *id);

/* Learns `target_rule` from a rejected share, if it can, and sets the jobs' targets by it. */
void channel_note_reject(struct channel *channel, const struct share *share);

void channel_free(struct channel *channel);
