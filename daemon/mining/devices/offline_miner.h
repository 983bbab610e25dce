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
    bool has_share;
    struct share share; /* the first */
};

/* Starts the workers, and returns true once all are ready, or false once one has failed. Close it
 * in either case. `config` outlives it. */
bool offline_miner_open(struct offline_miner *miner, const struct config *config,
                        const struct inventory *gpus);

/* Has the workers mine `job`, which is copied, from now on. */
void offline_miner_offer(struct offline_miner *miner, const struct job *job);

/* Runs for a tenth of a second, or until the first share. It returns false if a device has failed,
 * whose work is then lost. The log says why. */
bool offline_miner_step(struct offline_miner *miner);

/* Kills the workers, and releases all that the miner holds. */
void offline_miner_close(struct offline_miner *miner);
