/* Workers for a command that needs no pool. They are supervised and fed as in the daemon, from one
 * job, on a loop of their own. */
#pragma once

#include "daemon/mining/devices/process/process_launcher.h"
#include "daemon/mining/devices/rig.h"

struct offline_miner {
    uv_loop_t loop;
    uv_timer_t timer;
    struct process_launcher_setup processes;
    struct launcher launcher;
    struct scheduler *scheduler;
    struct rig rig;
    struct job_queue job_queue;
};

/* Sets up the devices, whose workers start at the first step. `config` outlives the miner. */
void offline_miner_open(struct offline_miner *miner, const struct config *config,
                        const struct inventory *gpus);

/* Has the workers mine `job`, which is copied, from now on. Its shares are dropped. */
void offline_miner_offer(struct offline_miner *miner, const struct job *job);

/* Has idle workers carry out `search`, which must last until they are idle again or the miner is
 * closed. */
void offline_miner_search(struct offline_miner *miner, struct ordered_search *search);

/* Runs until something has happened, for a tenth of a second at most. It returns false if a device
 * has failed. The log says why. */
bool offline_miner_step(struct offline_miner *miner);

/* These two step until every worker has started, or until all work has been withdrawn and the
 * workers are idle. They fail as a step does. */
bool offline_miner_wait_until_ready(struct offline_miner *miner);
bool offline_miner_withdraw(struct offline_miner *miner);

/* Returns whether a device has failed without ever having been ready. */
bool offline_miner_failed_to_start(const struct offline_miner *miner);

/* Kills the workers, and releases all that the miner holds. */
void offline_miner_close(struct offline_miner *miner);
