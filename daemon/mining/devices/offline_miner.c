#include "daemon/mining/devices/offline_miner.h"

#include "common/clock.h"

static void on_found(void *owner, uint64_t connection, const struct share *share, double now)
{
    (void)connection, (void)now;
    const struct job_queue *job_queue = owner;
    if (job_queue->search)
        ordered_search_add_hit(job_queue->search, share->header);
}

static void on_tick(uv_timer_t *timer)
{
    struct offline_miner *miner = timer->data;
    rig_tick(&miner->rig, clock_now());
    scheduler_dispatch(miner->scheduler, clock_now());
}

void offline_miner_open(struct offline_miner *miner, const struct config *config,
                        const struct inventory *gpus)
{
    *miner = (struct offline_miner){.scheduler = scheduler_new(0), .timer.data = miner};
    uv_loop_init(&miner->loop);
    uv_timer_init(&miner->loop, &miner->timer);
    uv_timer_start(&miner->timer, on_tick, 0, 100);
    miner->processes = (struct process_launcher_setup){&miner->loop, config->state_dir};
    miner->launcher = process_launcher(&miner->processes);
    miner->rig = (struct rig){.scheduler = miner->scheduler, .launcher = &miner->launcher};
    miner->job_queue = (struct job_queue){.owner = &miner->job_queue, .found = on_found};
    scheduler_add_job_queue(miner->scheduler, &miner->job_queue);
    scheduler_set_weight(miner->scheduler, &miner->job_queue, 1);
    rig_configure(&miner->rig, config, gpus, clock_now());
}

void offline_miner_offer(struct offline_miner *miner, const struct job *job)
{
    scheduler_set_job(&miner->job_queue, job, 0);
    scheduler_dispatch(miner->scheduler, clock_now());
}

void offline_miner_search(struct offline_miner *miner, struct ordered_search *search)
{
    struct job job = job_from_header(search->first);
    job.target = search->target;
    miner->job_queue.search = search;
    offline_miner_offer(miner, &job);
}

bool offline_miner_step(struct offline_miner *miner)
{
    uv_run(&miner->loop, UV_RUN_ONCE);
    for (size_t i = 0; i < miner->rig.count; i++)
        if (miner->rig.devices[i]->has_failed && !miner->rig.devices[i]->awaits_cause)
            return false;
    return true;
}

bool offline_miner_wait_until_ready(struct offline_miner *miner)
{
    for (size_t i = 0; i < miner->rig.count; i++)
        while (miner->rig.devices[i]->phase != DEVICE_READY)
            if (!offline_miner_step(miner))
                return false;
    return true;
}

bool offline_miner_withdraw(struct offline_miner *miner)
{
    offline_miner_offer(miner, NULL);
    for (size_t i = 0; i < miner->rig.count; i++)
        while (scheduler_device_is_busy(&miner->rig.devices[i]->queue))
            if (!offline_miner_step(miner))
                return false;
    return true;
}

bool offline_miner_failed_to_start(const struct offline_miner *miner)
{
    for (size_t i = 0; i < miner->rig.count; i++)
        if (miner->rig.devices[i]->has_failed && !miner->rig.devices[i]->was_ever_ready)
            return true;
    return false;
}

void offline_miner_close(struct offline_miner *miner)
{
    rig_stop(&miner->rig, clock_now());
    rig_free(&miner->rig);
    scheduler_remove_job_queue(miner->scheduler, &miner->job_queue);
    scheduler_free(miner->scheduler);
    uv_close((uv_handle_t *)&miner->timer, NULL);
    uv_run(&miner->loop, UV_RUN_DEFAULT);
    uv_loop_close(&miner->loop);
}
