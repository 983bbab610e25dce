/* What a pool or a node tells about itself. The units are those of daemon/report/snapshot.h. */
#pragma once

#include "common/error.h"
#include "config/config.h"
#include "daemon/chain/payout.h"
#include "daemon/mining/meter.h"
#include "daemon/mining/verdict.h"
#include "daemon/sources/failure.h"
#include "daemon/sources/node/facts.h"

struct pool_snapshot {
    char name[CONFIG_NAME_SIZE], url[URL_TEXT_SIZE];
    char host[URL_HOST_SIZE];
    char user[URL_CREDENTIAL_SIZE]; /* "" for a node, where it is half of a secret */
    const char *protocol;           /* "stratum1", "stratum2" or "node" */
    /* "mining"; "ready", with a job but not in use; "waiting", logged in without a job;
     * "resting", between two blocks for a node; "connecting"; "down"; or "standby", not connected
     * because it is not needed. */
    const char *state;
    bool active, up; /* being mined; has a job, or rests */

    /* While it is down, `failure` has a cause, and these say what happens next. */
    struct failure failure;
    char reason[REASON_SIZE]; /* failure_text of it; "" while the pool is not down */
    double retry_in;          /* 0 while an attempt is under way; NAN unless it is down */
    bool is_retry_useless;    /* until a setting changes, here or at the peer */

    double failback_in; /* until a pool that is up again is trusted again; else 0 */
    double silent_for;  /* for which a reply to a share has been due, and none has come; else 0 */
    unsigned blocks_behind; /* at least, if it is up and has fallen behind `leader`; else 0 */
    char leader[CONFIG_NAME_SIZE]; /* the name of another pool or node on its chain */
    char last_reject[REASON_SIZE];
    unsigned weight;
    size_t priority; /* its place in the order of preference, from 0; `switch` changes it */

    /* These four are of its job, also while it rests. */
    double difficulty;        /* the pool's */
    double mining_difficulty; /* higher than that while shares would come too fast */
    double network_difficulty;
    uint32_t version_mask; /* the bits being rolled */

    double latency; /* of replies to shares, smoothed */
    double job_age;
    double last_job; /* Unix; 0 for never */
    uint64_t jobs, connections, failures, cancelled_works;
    uint64_t pending; /* shares that await a verdict */
    double hashes;
    struct share_totals totals;
    struct payout payout;
    struct node_facts node; /* zeroed for a pool */
};
