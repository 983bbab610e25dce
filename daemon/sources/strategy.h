/* All the pools, and the choice among them: which are mined, and which are kept logged in. */
#pragma once

#include "daemon/sources/pool.h"

/* Fill in `setup` but for its timeouts and its chooser, and leave the rest zeroed. */
struct strategy {
    struct pool_setup setup;

    struct pool *pools[CONFIG_MAX_POOLS]; /* in the file's order */
    size_t count;
    enum strategy_kind kind;
    struct pool *preferred;                /* named by `switch` */
    char mined[ERROR_SIZE];                /* the names last logged */
    bool has_no_pool;                      /* all were down, and none has been mined since */
    uint64_t former_jobs, former_failures; /* of the pools that reloads have removed */
};

/* Makes the pools those of `config`. One whose connection settings stay as they were is not
 * interrupted. */
void strategy_configure(struct strategy *strategy, const struct config *config, double now);

/* Returns the pool of this name, in either case of letters, or NULL. */
struct pool *strategy_find(const struct strategy *strategy, const char *name);

/* Gives the scheduler the weights that the pools' states call for, and lets it dispatch. */
void strategy_choose(struct strategy *strategy, double now);

/* Puts a pool before all others, until `name` is "auto". Fails if no pool has that name. */
bool strategy_switch(struct strategy *strategy, const char *name, double now, struct error *error);

/* Keeps connected the pools that are mined and the one that would take over, then chooses anew.
 * Call it about ten times a second. */
void strategy_tick(struct strategy *strategy, double now);

/* Returns the pool's place in the order of preference, from 0. */
size_t strategy_priority(const struct strategy *strategy, const struct pool *pool);

/* Returns how many shares await a verdict. */
uint64_t strategy_pending(const struct strategy *strategy);

/* Frees every pool, which settles the shares that await a verdict. */
void strategy_free(struct strategy *strategy);
