#include "daemon/sources/probe.h"

#include "common/clock.h"
#include "daemon/base/net/network.h"
#include "daemon/blocks/block_store.h"
#include "daemon/sources/pool.h"

enum {
    /* Seconds to wait for the job. A direct connection has failed by then, with a better reason,
     * and someone at a terminal is still waiting. */
    TIMEOUT = 15,
    /* The same through a proxy, where connecting alone may take 25. */
    TIMEOUT_WITH_PROXY = 35,
    TICK_MILLISECONDS = 100, /* as in the daemon */
};

static void on_changed(void *context, double now)
{
    (void)now;
    uv_stop(context);
}

static void on_tick(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

bool probe_pool(const struct pool_config *config, struct pool_snapshot *out, struct error *error)
{
    uv_loop_t loop;
    uv_timer_t timer;
    uv_loop_init(&loop);
    uv_timer_init(&loop, &timer);
    uv_timer_start(&timer, on_tick, TICK_MILLISECONDS, TICK_MILLISECONDS);
    struct block_store blocks = {0};
    struct pool_setup setup = {.scheduler = scheduler_new(0),
                               .network = network_open(&loop),
                               .source_type_for = source_type_for,
                               .clock = clock_now,
                               .blocks = &blocks,
                               .job_timeout = *config->proxy.host ? TIMEOUT_WITH_PROXY : TIMEOUT,
                               .chooser = &loop,
                               .changed = on_changed};
    struct pool *pool = pool_new(config, &setup);
    while (!pool_is_up(pool) && !pool_is_down(pool)) {
        pool_tick(pool, true, 0, clock_now());
        uv_run(&loop, UV_RUN_DEFAULT);
    }
    bool has_job = pool_is_up(pool);
    pool_describe(pool, out, clock_now());
    *error = failure_text(&pool->failure);

    pool_free(pool);
    scheduler_free(setup.scheduler);
    network_close(setup.network);
    uv_close((uv_handle_t *)&timer, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return has_job;
}
