/* Everything that the daemon tells about itself, at one moment. Every view renders this, so they
 * cannot disagree. Plain data, and large. Texts are printable UTF-8 and hold no secret. Rates are
 * hashes a second, spans are seconds, and a number that is not known is NAN. */
#pragma once

#include "config/config.h"
#include "daemon/base/log.h"
#include "daemon/blocks/block_list.h"
#include "daemon/blocks/lifetime.h"
#include "daemon/blocks/tallies.h"
#include "daemon/mining/devices/device_snapshot.h"
#include "daemon/mining/meter.h"
#include "daemon/mining/scheduler.h"
#include "daemon/mining/verdict.h"
#include "daemon/report/forecast.h"
#include "daemon/report/problems/problem.h"
#include "daemon/report/warnings.h"
#include "daemon/sources/pool_snapshot.h"

enum {
    SNAPSHOT_MAX_DEVICES = CONFIG_MAX_GPUS + 1,
    /* These three fill the lists and the chart of `top` and the page, and keep a reply small. */
    SNAPSHOT_RECENT_SHARES = 16,
    SNAPSHOT_RECENT_BLOCKS = BLOCK_LIST_SHOWN,
    SNAPSHOT_HISTORY = 300,
    /* Each is a problem of its own. A test chain can lose hundreds, and more would tell no more. */
    SNAPSHOT_TROUBLED_BLOCKS = 16,
};

/* A [[notify]] table. It goes by its place in the file, since its URL is a secret. */
struct webhook_snapshot {
    uint64_t waiting, delivered, dropped; /* notices */
    double last_delivery, last_drop;      /* Unix */
    char error[REASON_SIZE];              /* of the last attempt; "" after a success */
};

struct recent_share {
    double time;       /* Unix */
    double difficulty; /* that its hash reached */
    enum verdict verdict;
    bool is_block;
    char pool[CONFIG_NAME_SIZE], device[DEVICE_ID_SIZE];
};

struct snapshot {
    /* "mining"; "starting"; "waiting", for a job; "paused", by hand or by heat; "failed", with no
     * usable device; or "stopping". */
    const char *state;
    bool healthy; /* some device is usable */
    const char *strategy;
    int pid;
    double time; /* Unix */
    double uptime;
    struct rates rates;
    double steady_rate; /* to expect of the devices that may mine now; forecasts use it */
    double best_hash;   /* the highest difficulty that a hit has reached, be it a share or not */
    struct share_totals totals;
    uint64_t pending, hardware_errors, log_lines_dropped;
    uint64_t jobs, failures; /* of all pools, also those that a reload has removed */
    struct scheduler_counts scheduled;
    double share_rate_limit; /* shares a second, above which the target is made harder */
    double expected_share_time, expected_block_time;
    double power, energy_joules; /* of the GPUs: the watts now, and the energy of this run */
    double mining_power;         /* the watts when a device last mined; 0 before that */
    double electricity_price, cost_per_day;
    struct lifetime lifetime;
    const char *state_dir;

    struct tallies tallies; /* over all runs; its list is borrowed, as are the blocks' bytes */
    size_t block_count, troubled_block_count;
    struct found_block blocks[SNAPSHOT_RECENT_BLOCKS]; /* oldest first */
    /* The latest that are lost, or that wait after a node has failed to answer, in any order. */
    struct found_block troubled_blocks[SNAPSHOT_TROUBLED_BLOCKS];

    size_t device_count, pool_count, share_count, event_count, history_count;
    struct device_snapshot devices[SNAPSHOT_MAX_DEVICES];
    struct pool_snapshot pools[CONFIG_MAX_POOLS];
    struct forecast forecasts[CONFIG_MAX_POOLS];        /* one for each pool */
    struct recent_share shares[SNAPSHOT_RECENT_SHARES]; /* oldest first, as the next two */
    struct log_event events[LOG_RECENT];
    double history[SNAPSHOT_HISTORY]; /* the rate, one a second */

    size_t warning_count;
    const struct warning *warnings;

    size_t webhook_count;
    struct webhook_snapshot webhooks[CONFIG_MAX_NOTIFY];

    struct problem_list problems; /* found in all of the above */
};

/* How a view asks for one. The result is valid until control returns to the loop. */
struct snapshot_source {
    void *context;
    const struct snapshot *(*take)(void *context);
};
