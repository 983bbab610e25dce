/* The real miner among virtual pools and workers, on a virtual clock. Hashing is virtual too, so a
 * worker finds a hit at no cost. The world fails the test as soon as
 *   - a header is given out twice, or one device has two workers;
 *   - a share reaches another connection than its job's, or one of a live job is dropped;
 *   - a pool that answers no share is still mined after 40 s;
 *   - the miner's counters disagree with its own;
 *   - a GPU that is paused or too hot is given work, or one that is too old is started unasked;
 *   - a pool or a GPU is blamed for a fault that it did not have. */
#pragma once

#include "daemon/base/events/event.h"
#include "daemon/service/miner.h"

enum {
    WORLD_POOLS = 4, /* each is known by its URL's port, which is its index */
    WORLD_GPUS = 3,
};

struct virtual_pool {
    bool is_unreachable, refuses_log_in, is_silent, rejects, ignores_shares;
    bool answers_few;  /* it accepts one share in twenty, and never answers the rest */
    uint8_t chain;     /* pools with the same number have the same tips */
    uint32_t stuck_at; /* the height on which it stays, with fresh jobs; or 0 */
    double last_silent, last_ignoring; /* when it last was so */
    double last_reply;
    unsigned attempts;
    struct virtual_source *source; /* the latest, while it is open */
};

struct virtual_gpu {
    double speed;
    bool fails_to_start, hangs, is_unkillable, is_too_old;
    bool is_slow;       /* it sends each hit ahead of the many hashes that found it */
    double temperature; /* NAN without a sensor */
    double last_hung;
    bool is_paused, is_hot, is_given_up; /* as the miner has been told */
    unsigned starts;
    struct virtual_worker *worker;
};

extern struct world {
    uint64_t random;
    double now;
    bool is_erratic;   /* jobs are of every shape, and workers take any time over their work */
    double block_time; /* seconds, on every chain */
    struct config config;
    struct inventory inventory;
    struct virtual_pool pools[WORLD_POOLS];
    struct virtual_gpu gpus[WORLD_GPUS];
    struct block_store blocks;
    struct miner *miner;

    unsigned reloads, events[EVENT_KINDS];
    uint64_t works, submitted, turned_away;
    double hashes;
} world;

/* With two pools and one GPU, which the test may change before world_reload. */
void world_begin(uint64_t seed);
void world_reload(void);
void world_step(double seconds);
void world_run(double seconds);
void world_pause(const char *device, bool is_paused);
/* The daemon stands still while its pools go on. Its next tick comes before it has read them. */
void world_freeze(double seconds);
/* The machine is suspended, and each connection dies without a word. */
void world_suspend(double seconds);
const struct snapshot *world_look(void);
void world_end(void);

uint64_t world_pick(uint64_t choices);

/* These run the tests of the other files, and return how many failed. */
int run_credit_tests(void);
int run_tip_tests(void);
int run_device_tests(void);
int run_standstill_tests(void);

/* pools.c */
extern const struct source_type virtual_source_type;
uint32_t pool_height(const struct virtual_pool *pool);
void pool_send_job(struct virtual_pool *pool);
void pool_step(struct virtual_pool *pool);
void pool_accept_oldest_share(struct virtual_pool *pool);
void pool_cut_off(struct virtual_pool *pool);
void pool_drop(struct virtual_pool *pool);
bool pool_is_live(uint64_t token);

/* workers.c */
extern const struct launcher virtual_launcher;
void worker_step(struct virtual_gpu *gpu, double seconds);
void worker_crash(struct virtual_gpu *gpu);
void workers_forget_headers(void);
