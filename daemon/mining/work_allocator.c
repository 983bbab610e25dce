#include "daemon/mining/work_allocator.h"

#include "common/bytes.h"
#include "common/memory.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

enum {
    /* The jobs last worked on are remembered: at one in 30 s, those of over eight hours. */
    JOBS_REMEMBERED = 1024,
    /* Ranges are multiples of this where they can be, so that a GPU's blocks are full. */
    NONCE_GRAIN = 128,
};

/* One extranonce with one time, searched under one version and mask. */
struct cursor {
    uint64_t extranonce;
    uint32_t time, version, mask;
    uint64_t next_version, next_nonce;
};

/* A lap uses each extranonce once, and only times after those of all earlier laps. */
struct job_progress {
    struct job_key key;
    uint64_t last_used;
    uint64_t cursors;                    /* begun in this lap */
    uint64_t earliest_time, latest_time; /* allowed in this lap; used in any */
    struct cursor cursor;
};

struct work_allocator {
    uint64_t next_start, claims;
    struct job_progress jobs[JOBS_REMEMBERED];
};

struct job_key job_key_of(const struct job *job)
{
    struct job_key key;
    uint64_t shape[] = {job->bits, job->coinbase_size, job->extranonce_offset,
                        job->extranonce_size};
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof key.bytes);
    crypto_generichash_update(&state, (const uint8_t *)shape, sizeof shape);
    crypto_generichash_update(&state, job->previous_hash, HASH_SIZE);
    if (job->coinbase_size) {
        size_t rest = job->extranonce_offset + job->extranonce_size;
        crypto_generichash_update(&state, job->coinbase, job->extranonce_offset);
        crypto_generichash_update(&state, job->coinbase + rest, job->coinbase_size - rest);
        crypto_generichash_update(&state, (const uint8_t *)job->branches,
                                  job->branch_count * HASH_SIZE);
    } else {
        crypto_generichash_update(&state, job->merkle_root, HASH_SIZE);
    }
    crypto_generichash_final(&state, key.bytes, sizeof key.bytes);
    return key;
}

struct work_allocator *work_allocator_new(uint64_t seed)
{
    struct work_allocator *allocator = memory_new(sizeof *allocator);
    allocator->next_start = seed;
    return allocator;
}

static struct job_progress *find_progress(struct work_allocator *allocator,
                                          const struct job_key *key)
{
    struct job_progress *oldest = allocator->jobs;
    for (struct job_progress *each = allocator->jobs; each < allocator->jobs + JOBS_REMEMBERED;
         each++) {
        if (each->last_used && memcmp(&each->key, key, sizeof *key) == 0)
            return each;
        if (each->last_used < oldest->last_used)
            oldest = each;
    }
    allocator->next_start += 0x9e3779b97f4a7c15; /* 2^64 / φ keeps the starts far apart */
    *oldest = (struct job_progress){.key = *key, .cursor.extranonce = allocator->next_start};
    return oldest;
}

static bool allows_time(const struct job *job, uint64_t time, double now)
{
    double span =
        job->time_is_paced ? fmin(job->time_span, now - job->time_origin) : job->time_span;
    return time >= job->time && time <= UINT32_MAX && (double)(time - job->time) <= fmax(span, 0);
}

static uint64_t count_versions(uint32_t mask)
{
    return UINT64_C(1) << __builtin_popcount(mask);
}

static bool can_go_on(const struct job_progress *progress, const struct job *job, double now)
{
    const struct cursor *cursor = &progress->cursor;
    return progress->cursors && cursor->version == job->version &&
           cursor->mask == job_rolling_mask(job) && allows_time(job, cursor->time, now) &&
           cursor->next_version < count_versions(cursor->mask);
}

static bool begin_cursor(struct job_progress *progress, const struct job *job, double now)
{
    bool is_new_lap = job->extranonce_size < 8 && progress->cursors >> 8 * job->extranonce_size;
    uint64_t earliest = is_new_lap ? progress->latest_time + 1 : progress->earliest_time;
    uint64_t time = earliest > job->time ? earliest : job->time;
    if (!allows_time(job, time, now))
        return false;
    progress->cursors = is_new_lap ? 1 : progress->cursors + 1;
    progress->earliest_time = earliest;
    if (time > progress->latest_time)
        progress->latest_time = time;
    progress->cursor = (struct cursor){.extranonce = progress->cursor.extranonce + 1,
                                       .time = (uint32_t)time,
                                       .version = job->version,
                                       .mask = job_rolling_mask(job)};
    return true;
}

static void cut_range(struct cursor *cursor, double hashes, struct work *work)
{
    uint64_t versions = count_versions(cursor->mask) - cursor->next_version;
    work->version_mask = cursor->mask;
    work->version_first = (uint32_t)cursor->next_version;
    work->version_count = versions < WORK_MAX_VERSIONS ? (uint32_t)versions : WORK_MAX_VERSIONS;

    double nonces = fmax(ceil(hashes / work->version_count / NONCE_GRAIN), 1) * NONCE_GRAIN;
    work->nonce_first = (uint32_t)cursor->next_nonce;
    work->nonce_count = (uint64_t)fmin(nonces, (double)(WORK_NONCES - cursor->next_nonce));
    cursor->next_nonce += work->nonce_count;
    if (cursor->next_nonce == WORK_NONCES) {
        cursor->next_nonce = 0;
        cursor->next_version += work->version_count;
    }
}

bool work_allocator_claim(struct work_allocator *allocator, const struct job *job,
                          const struct job_key *key, double hashes, double now, struct work *work,
                          uint8_t extranonce[JOB_MAX_EXTRANONCE])
{
    struct job_progress *progress = find_progress(allocator, key);
    progress->last_used = ++allocator->claims;
    if (!can_go_on(progress, job, now) && !begin_cursor(progress, job, now))
        return false;
    bytes_store_le(extranonce, job->extranonce_size, progress->cursor.extranonce);
    job_header(work->header, job, extranonce);
    bytes_store_le32(work->header + HEADER_TIME, progress->cursor.time);
    cut_range(&progress->cursor, hashes, work);
    return true;
}
