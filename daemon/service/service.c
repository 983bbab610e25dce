#include "daemon/service/service.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/release.h"
#include "common/text/units.h"
#include "daemon/base/events/events.h"
#include "daemon/base/net/network.h"
#include "daemon/blocks/block_disk.h"
#include "daemon/blocks/import.h"
#include "daemon/blocks/totals.h"
#include "daemon/mining/devices/process/process_launcher.h"
#include "daemon/report/monitoring/monitoring.h"
#include "daemon/report/notify/notifier.h"
#include "daemon/report/problems/watch.h"
#include "daemon/report/share_log.h"
#include "daemon/report/summary.h"
#include "daemon/service/miner.h"
#include "daemon/service/reload.h"
#include "daemon/service/signals.h"
#include "daemon/service/stored_pauses.h"
#include "daemon/service/systemd.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These are milliseconds. */
enum {
    /* A device has 0.6 s of work queued, so this is often enough to restart or refill it. */
    TICK = 100,
    /* A stop with nothing to wait for then seems immediate. */
    STOPPING_TICK = 10,
    /* A stop waits so long for verdicts, for the disk and for the log's reader, in turn. After a
     * signal, signals.h cuts the last of them short if need be. */
    VERDICT_GRACE = 1000,
    CLOSING_TIME = 700,
    LOG_GRACE = 500,
};

struct service {
    uv_loop_t loop;
    uv_timer_t timer;
    struct service_options options;
    struct config *config;
    char state_dir[CONFIG_PATH_SIZE];
    struct process_launcher_setup processes;
    struct reloader reloader;

    /* NULL while not open. */
    struct database *database;
    struct share_log *share_log;
    struct history *history;
    struct control_server *control;
    struct monitoring *monitoring;
    struct network *network;
    struct notifier *notifier;
    struct miner *miner;
    struct block_disk *block_disk;

    struct block_store blocks;
    struct totals totals;
    struct warnings warnings;
    struct snapshot snapshot;
    double last_second, last_summary, stored_hashes, stored_joules;
    double asleep;        /* as clock_asleep gave it at the last tick */
    double stop_deadline; /* 0 while it runs */
    bool is_signalled;    /* to stop; then it waits for no webhook and no import */
    enum service_end end;
};

static const struct snapshot *take_snapshot(void *context)
{
    struct service *service = context;
    miner_describe(service->miner, &service->snapshot);
    notifier_describe(service->notifier, &service->snapshot);
    service->snapshot.pid = getpid();
    service->snapshot.log_lines_dropped = log_dropped();
    service->snapshot.state_dir = service->state_dir;
    service->snapshot.lifetime = service->totals.lifetime;
    service->snapshot.lifetime.blocks =
        service->totals.unlisted_blocks + tallies_good(&service->blocks.tallies);
    service->snapshot.warnings = service->warnings.list;
    service->snapshot.warning_count = service->warnings.count;
    double price = service->config->electricity_price;
    service->snapshot.electricity_price = price > 0 ? price : NAN;
    forecast_update(&service->snapshot);
    problems_review(&service->snapshot, clock_now());
    return &service->snapshot;
}

static bool on_pause(void *context, const char *device, double seconds, struct error *message)
{
    struct service *service = context;
    struct rig *rig = &service->miner->rig;
    if (!rig_pause(rig, device, seconds, clock_now(), message))
        return false;
    if (!service->config->is_one_off)
        stored_pauses_save(service->database, rig);
    if (seconds == 0 && rig->is_off_hours)
        error_format(message, "it is outside the mining hours, so mining waits until %s",
                     units_local_time(hours_next(&rig->hours, clock_unix())).text);
    return true;
}

static bool on_switch(void *context, const char *pool, struct error *error)
{
    struct service *service = context;
    return strategy_switch(&service->miner->strategy, pool, clock_now(), error);
}

static void on_reload(void *context, struct control_pending *request)
{
    struct service *service = context;
    reloader_ask(&service->reloader, request);
}

static void apply_config(struct service *service, const struct inventory *gpus)
{
    log_set_level(service->config->log_level);
    service->share_log =
        share_log_set(service->share_log, &service->loop, service->config->share_log);
    monitoring_configure(service->monitoring, service->config);
    notifier_configure(service->notifier, service->config);
    miner_configure(service->miner, service->config, gpus);
}

static void on_reloaded(void *context, struct config *config, const struct inventory *gpus,
                        struct error *remark)
{
    struct service *service = context;
    reload_keep_fixed(config, service->config, remark);
    if (strcmp(config->share_log, service->config->share_log) != 0)
        warnings_end(&service->warnings, TOPIC_STORAGE, service->config->share_log);
    config_free(service->config);
    service->config = config;
    apply_config(service, gpus);
}

static void on_settled(void *context, const char *pool, const struct share *share,
                       enum verdict verdict, const char *reason)
{
    struct service *service = context;
    const struct lifetime more = {.accepted = verdict == VERDICT_ACCEPTED,
                                  .rejected = verdict == VERDICT_REJECTED,
                                  .stale = verdict == VERDICT_STALE,
                                  .best_share = target_difficulty(share->hash)};
    if (more.best_share > service->totals.lifetime.best_share)
        PUBLISH(clock_now(), EVENT_BEST_SHARE, pool, .share = {share->device, more.best_share});
    totals_add(&service->totals, &more);
    share_log_add(service->share_log, pool, share, verdict, reason);
}

static void store_progress(struct service *service, double now)
{
    double hashes = miner_rates(service->miner).hashes;
    double joules = fmax(rig_energy(&service->miner->rig), service->stored_joules);
    totals_add(&service->totals,
               &(struct lifetime){.seconds = now - service->last_second,
                                  .hashes = hashes - service->stored_hashes,
                                  .energy_joules = joules - service->stored_joules});
    share_log_retry(service->share_log);
    service->last_second = now;
    service->stored_hashes = hashes;
    service->stored_joules = joules;
}

static void each_second(struct service *service, double now)
{
    store_progress(service, now);
    struct error line;
    status_summarize(&service->snapshot, &line);
    service->options.observer.each_second(service->options.observer.context, &service->snapshot);
    systemd_alive(&service->loop, line.message);
    log_tell_dropped();
    double interval = service->config->summary_interval;
    if (interval > 0 && now - service->last_summary >= interval) {
        service->last_summary = now;
        log_info("%s", line.message);
    }
}

static void on_tick(uv_timer_t *timer);

static void stop(struct service *service, enum service_end end)
{
    if (service->stop_deadline > 0)
        return;
    service->end = end;
    service->stop_deadline = clock_now() + VERDICT_GRACE / 1e3;
    systemd_stopping(&service->loop);
    reloader_close(&service->reloader);
    miner_stop(service->miner);
    uv_timer_start(&service->timer, on_tick, STOPPING_TICK, STOPPING_TICK);
}

/* systemd would start the daemon again and again. Where that cannot help, it stays up instead. */
static bool should_give_up(const struct service *service)
{
    const struct rig *rig = &service->miner->rig;
    return rig_is_hopeless(rig) && !(systemd_is_present() && rig_needs_operator(rig));
}

static void on_tick(uv_timer_t *timer)
{
    struct service *service = timer->data;
    struct miner *miner = service->miner;
    unsigned long goal = service->options.stop_after_shares;
    double now = clock_now();
    double asleep = clock_asleep();
    miner_wake(miner, asleep - service->asleep);
    service->asleep = asleep;
    miner_tick(miner);
    /* A snapshot at each tick also means that even a brief problem is told. */
    history_record(service->history, take_snapshot(service));
    notifier_tick(service->notifier, now);
    if (service->stop_deadline > 0) {
        bool has_notified = service->is_signalled || !notifier_is_delivering(service->notifier);
        bool is_over = (miner_has_stopped(miner) && has_notified) || now >= service->stop_deadline;
        if (is_over && (service->is_signalled || !database_is_working(service->database)))
            uv_stop(&service->loop);
    } else if (should_give_up(service)) {
        log_error("no device is usable; \"hashwarp doctor\" may tell more");
        stop(service, SERVICE_NO_DEVICE);
    } else if (service->options.observer.should_stop(service->options.observer.context) ||
               (goal && miner->totals.shares[VERDICT_ACCEPTED] >= goal) ||
               (service->blocks.goal && service->blocks.accepted >= service->blocks.goal)) {
        stop(service, SERVICE_STOPPED);
    } else if (now - service->last_second >= 1) {
        each_second(service, now);
    }
}

static void on_stop_signal(void *context)
{
    struct service *service = context;
    service->is_signalled = true;
    stop(service, SERVICE_STOPPED);
}

static void on_reload_signal(void *context)
{
    on_reload(context, NULL);
}

static bool open_parts(struct service *service, struct error *error)
{
    uv_loop_t *loop = &service->loop;
    struct snapshot_source snapshots = {service, take_snapshot};
    struct control_actions actions = {service, on_pause, on_switch, on_reload};
    service->control = control_open(loop, service->config->socket,
                                    service->config->may_number_socket, snapshots, &actions, error);
    if (service->control)
        service->database = database_open(
            &(struct database_setup){loop, service->state_dir, service->config->may_share_state_dir,
                                     import_old_files},
            error);
    if (!service->database)
        return false;
    service->history = history_open(service->database);
    struct web_sources sources = {snapshots, service->history, service->state_dir};
    service->monitoring = monitoring_open(loop, service->config, sources, error);
    if (!service->monitoring)
        return false;

    service->network = network_open(loop);
    service->blocks.goal = service->options.stop_after_blocks;
    totals_open(&service->totals, service->database);
    service->block_disk = block_disk_open(loop, service->database, &service->blocks);
    service->notifier = notifier_open(service->network, service->database);
    service->processes = (struct process_launcher_setup){loop, service->state_dir};
    struct miner_setup setup = {
        .clock = clock_now,
        .launcher = process_launcher(&service->processes),
        .source_type_for = source_type_for,
        .network = service->network,
        .blocks = &service->blocks,
        .trace = service->options.trace,
        .context = service,
        .settled = on_settled,
    };
    randombytes_buf(&setup.seed, sizeof setup.seed);
    service->miner = miner_new(&setup);
    return true;
}

static void mine(struct service *service, const struct inventory *gpus)
{
    service->reloader = (struct reloader){.loop = &service->loop,
                                          .overrides = service->options.overrides,
                                          .context = service,
                                          .apply = on_reloaded,
                                          .selection = service->config->gpus,
                                          .gpus = *gpus};
    apply_config(service, gpus);
    if (!service->config->is_one_off)
        stored_pauses_load(service->database, &service->miner->rig);
    database_wait(service->database);
    log_info("hashwarp " HASHWARP_VERSION " has started; its socket is %s",
             control_path(service->control));
    /* The wait for the database is no standstill. */
    service->miner->last_tick = service->last_second = service->last_summary = clock_now();
    service->asleep = clock_asleep();
    uv_timer_start(&service->timer, on_tick, 0, TICK);
    systemd_ready(&service->loop);
    uv_run(&service->loop, UV_RUN_DEFAULT);

    struct error line;
    store_progress(service, clock_now());
    take_snapshot(service);
    strategy_free(&service->miner->strategy); /* so that the last verdicts count for the outcome */
    service->snapshot.state = "stopped";
    service->snapshot.rates.now = service->snapshot.rates.hashes / service->snapshot.uptime;
    status_summarize(&service->snapshot, &line);
    log_info("%s", line.message);
}

static void on_overdue(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

/* Returns false if a background task has not ended in time. */
static bool close_parts(struct service *service)
{
    if (service->control)
        control_close(service->control);
    if (service->monitoring)
        monitoring_close(service->monitoring);
    if (service->miner) {
        miner_free(service->miner);
        block_disk_close(service->block_disk);
        totals_save(&service->totals);
        history_close(service->history);
        notifier_close(service->notifier);
        network_close(service->network);
    }
    service->share_log = share_log_set(service->share_log, &service->loop, "");
    if (service->database)
        database_close(service->database);
    warnings_close(&service->warnings);
    problems_free(&service->snapshot.problems);

    uv_timer_start(&service->timer, on_overdue, CLOSING_TIME, 0);
    uv_unref((uv_handle_t *)&service->timer);
    bool is_closed = uv_run(&service->loop, UV_RUN_DEFAULT) == 0;
    if (service->database)
        database_free(service->database);
    if (service->block_disk)
        block_disk_free(service->block_disk);
    block_store_free(&service->blocks);
    history_free(service->history);
    return is_closed;
}

int service_run(struct config *config, const struct inventory *gpus,
                const struct service_options *options)
{
    struct service *service = memory_new(sizeof *service);
    service->config = config;
    service->options = *options;
    memcpy(service->state_dir, config->state_dir, sizeof service->state_dir);
    uv_loop_init(&service->loop);
    uv_timer_init(&service->loop, &service->timer);
    service->timer.data = service;
    warnings_open(&service->warnings);
    signals_catch(&service->loop, on_stop_signal, on_reload_signal, service);

    struct error error;
    if (open_parts(service, &error)) {
        mine(service, gpus);
    } else {
        log_error("%s", error.message);
        service->end = SERVICE_FAILED;
        service->stop_deadline = clock_now();
        reloader_close(&service->reloader);
    }
    int status = options->observer.conclude(options->observer.context, service->end,
                                            service->miner ? &service->snapshot : NULL);
    signals_set_exit_status(status);
    bool is_closed = close_parts(service);
    if (!is_closed)
        log_warning("a disk or a driver did not answer in time; stopping all the same");
    log_drain(LOG_GRACE / 1e3);
    if (!is_closed)
        _exit(status); /* The libraries' exit handlers might wait for the thread that hangs. */
    return status;
}
