/* The jobs of one Stratum V1 connection, and the difficulty that each is mined to.
 *
 * Pools disagree on when a new difficulty begins to count:
 *
 *   public-pool, yiimp              at once, for every job
 *   Miningcore, node-stratum-pool   at once, but the previous value still passes
 *   DATUM, btcpool                  from the next job
 *   ckpool                          from the second job after it
 *
 * We are not told which pool we have. A rise is simple: we apply it at once, to every job. A fall
 * that we apply too early gets shares rejected, and one that we apply too late gets them credited
 * at less than they cost. So we apply it from the next job, or sooner if some seconds pass without
 * a job or a share. If the pool then rejects a share at the lower difficulty, it applies changes
 * later than we assumed, and we wait one more job after each fall from then on. ckpool is known
 * beforehand, by its subscription and the length of its job ids.
 *
 * One rejection cannot be avoided: public-pool and yiimp reject a share that is on its way while
 * the difficulty rises. */
#pragma once

#include "daemon/sources/protocol.h"
#include "daemon/sources/stratum1/fields.h"

enum {
    /* Work is cancelled within milliseconds of a new job, so this is room for a burst of them. */
    JOB_TABLE_SIZE = 32
};

struct job_entry {
    uint64_t token; /* 0 while the entry is unused */
    bool is_stale;
    char id[V1_MAX_JOB_ID + 1];
    uint8_t digest[HASH_SIZE]; /* of the job's contents */
    uint32_t version;
    double difficulty;
    double safe_difficulty; /* what every pool would take; at least as high */
    enum fall_rule assumed; /* the rule under which `difficulty` is enough */
};

/* It starts zeroed. */
struct job_table {
    struct job *job; /* the latest */
    struct v1_extranonce extranonce;
    struct job_entry entries[JOB_TABLE_SIZE];
    size_t entry_total;

    double difficulty;    /* the pool's last word; 0 before its first */
    double recent_peak;   /* the highest value since just before the latest job */
    double last_activity; /* the time of the last change of difficulty, or share */
    enum fall_rule rule;  /* the earliest that the pool is not known to refuse */
};

/* Makes `notify` the latest job, under `token`, and marks those that it ends as stale. */
void job_table_add(struct job_table *table, const struct v1_notify *notify,
                   const struct v1_extranonce *extranonce, uint64_t token);

/* Takes the pool's new difficulty. Fails, and changes nothing, unless it is a positive number. */
bool job_table_set_difficulty(struct job_table *table, double difficulty, double now,
                              struct error *error);

/* Applies a fall to the latest job if it is time to. Returns whether its target has changed. */
bool job_table_try_lower(struct job_table *table, double now);

/* Learns from a rejected share. Returns whether the share was too easy for what is now known of its
 * job, in which case the latest job's target may have changed. */
bool job_table_note_reject(struct job_table *table, const struct share *share);

/* Returns the job's entry, stale or not, or NULL once it is forgotten. */
const struct job_entry *job_table_find(const struct job_table *table, uint64_t token);

/* Returns whether the job is stale or forgotten. It fits struct job_check. */
bool job_table_has_ended(const void *table, uint64_t token);

/* Returns whether the share's hash meets the difficulty that its job is mined to now. */
bool job_entry_is_met(const struct job_entry *entry, const struct share *share);

void job_table_free(struct job_table *table);
