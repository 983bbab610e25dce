#include "daemon/sources/stratum1/job_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Seconds without a share before a fall is applied to a job that was sent before it. A pool
     * that means to follow it with a job has done so by then. */
    JOB_WAIT = 3,
    /* Seconds by which every pool lets ntime advance; btcpool allows no more. */
    TIME_SPAN = 600,
};

static struct job_entry *latest_entry(struct job_table *table)
{
    return &table->entries[(table->entry_total - 1) % JOB_TABLE_SIZE];
}

static void update_target(struct job_table *table)
{
    struct error unused;
    target_from_difficulty(&table->job->target, latest_entry(table)->difficulty, &unused);
}

void job_table_add(struct job_table *table, const struct v1_notify *notify,
                   const struct v1_extranonce *extranonce, uint64_t token)
{
    struct job *job = v1_make_job(notify, extranonce);
    job->token = token;
    job->time_span = TIME_SPAN;
    double stated = table->difficulty > 0 ? table->difficulty : 1;
    double safe = fmax(stated, table->recent_peak);
    struct job_entry entry = {.token = token,
                              .version = job->version,
                              .difficulty = table->rule <= FALL_FROM_NEXT_JOB ? stated : safe,
                              .safe_difficulty = safe,
                              .assumed = FALL_FROM_NEXT_JOB};
    memcpy(entry.id, notify->id, sizeof entry.id);
    uint8_t header[HEADER_SIZE];
    job_header(header, job, (const uint8_t[JOB_MAX_EXTRANONCE]){0});
    hash_sha256d(entry.digest, header, sizeof header);

    bool ends_others =
        notify->is_clean ||
        (table->job && memcmp(table->job->previous_hash, job->previous_hash, HASH_SIZE) != 0) ||
        memcmp(&table->extranonce, extranonce, sizeof *extranonce) != 0;
    for (struct job_entry *old = table->entries; old < table->entries + JOB_TABLE_SIZE; old++) {
        bool has_same_id = strcmp(old->id, entry.id) == 0;
        if (has_same_id ? memcmp(old->digest, entry.digest, HASH_SIZE) != 0 : ends_others)
            old->is_stale = true;
    }
    free(table->job);
    table->job = job;
    table->extranonce = *extranonce;
    table->entries[table->entry_total++ % JOB_TABLE_SIZE] = entry;
    table->recent_peak = table->difficulty;
    update_target(table);
}

bool job_table_set_difficulty(struct job_table *table, double difficulty, double now,
                              struct error *error)
{
    struct target checked;
    if (!target_from_difficulty(&checked, difficulty, error))
        return false;
    table->difficulty = difficulty;
    table->last_activity = now;
    if (!table->job)
        return true;
    table->recent_peak = fmax(table->recent_peak, difficulty);
    for (struct job_entry *entry = table->entries; entry < table->entries + JOB_TABLE_SIZE;
         entry++) {
        entry->difficulty = fmax(entry->difficulty, difficulty);
        entry->safe_difficulty = fmax(entry->safe_difficulty, difficulty);
    }
    update_target(table);
    return true;
}

bool job_table_try_lower(struct job_table *table, double now)
{
    if (!table->job || table->rule != FALL_AT_ONCE || table->difficulty == 0 ||
        now - table->last_activity < JOB_WAIT)
        return false;
    struct job_entry *entry = latest_entry(table);
    if (entry->difficulty <= table->difficulty)
        return false;
    entry->assumed = FALL_AT_ONCE;
    entry->difficulty = table->difficulty;
    update_target(table);
    return true;
}

static size_t find_entry(const struct job_table *table, uint64_t token)
{
    size_t at = 0;
    while (at < JOB_TABLE_SIZE && table->entries[at].token != token)
        at++;
    return at;
}

static bool meets(const struct share *share, double difficulty)
{
    struct target target;
    struct error unused;
    return target_from_difficulty(&target, difficulty, &unused) &&
           target_is_met(&target, share->hash);
}

bool job_entry_is_met(const struct job_entry *entry, const struct share *share)
{
    return meets(share, entry->difficulty);
}

bool job_table_note_reject(struct job_table *table, const struct share *share)
{
    size_t at = find_entry(table, share->token);
    if (at == JOB_TABLE_SIZE || meets(share, table->entries[at].safe_difficulty))
        return false;
    /* A share that misses even the present value was only in flight as that rose. */
    struct job_entry *entry = &table->entries[at];
    if (meets(share, entry->difficulty)) {
        if (table->rule <= entry->assumed)
            table->rule = entry->assumed + 1;
        entry->difficulty = entry->safe_difficulty;
        update_target(table);
    }
    return true;
}

const struct job_entry *job_table_find(const struct job_table *table, uint64_t token)
{
    size_t at = find_entry(table, token);
    return at < JOB_TABLE_SIZE ? &table->entries[at] : NULL;
}

bool job_table_has_ended(const void *table, uint64_t token)
{
    const struct job_entry *entry = job_table_find(table, token);
    return !entry || entry->is_stale;
}

void job_table_free(struct job_table *table)
{
    free(table->job);
}
