/* `hashwarp run`: the daemon. */
#include "config/overrides.h"
#include "daemon/base/log.h"
#include "daemon/commands/command.h"
#include "daemon/commands/run/greeting.h"
#include "daemon/commands/run/outcome.h"
#include "daemon/service/service.h"
#include "daemon/service/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct run {
    bool is_on_terminal;
    struct greeting greeting;
    struct outcome outcome;
};

static volatile sig_atomic_t status_if_stopped_at_once;

static void stop_at_once(int number)
{
    (void)number;
    _exit(status_if_stopped_at_once);
}

static bool should_stop(void *context)
{
    struct run *run = context;
    return outcome_is_settled(&run->outcome);
}

static void each_second(void *context, const struct snapshot *snapshot)
{
    struct run *run = context;
    outcome_follow(&run->outcome, snapshot);
    if (run->is_on_terminal)
        greeting_follow(&run->greeting, snapshot);
}

static int conclude(void *context, enum service_end end, const struct snapshot *last)
{
    static const enum exit_status statuses[] = {
        [SERVICE_STOPPED] = EXIT_DONE,
        [SERVICE_FAILED] = EXIT_FAILED,
        [SERVICE_NO_DEVICE] = EXIT_NO_DEVICE,
    };
    struct run *run = context;
    return (int)outcome_end(&run->outcome, statuses[end], last);
}

/* Returns the configuration. On failure it prints why, sets `*status` and returns NULL. */
static struct config *prepare(const struct options *options, struct inventory *gpus,
                              enum exit_status *status)
{
    struct config *config = command_load_config(options, CONFIG_FOR_MINING, status);
    if (!config)
        return NULL;
    /* The file's own log_level must not hide that the file is used, but -q may. */
    if (overrides_count(&options->config, "log_level"))
        log_set_level(config->log_level);
    if (*config->origin.message)
        log_info("%s", config->origin.message);
    log_set_level(config->log_level);
    struct error error;
    if (!inventory_for_mining(gpus, config, &error)) {
        *status = command_fail(EXIT_NO_DEVICE, "%s%s", error.message,
                               config->gpus.all ? ". To mine on the CPU, add --cpu-threads N" : "");
        config_free(config);
        return NULL;
    }
    log_start_thread();
    if (*error.message)
        log_warning("mining on the CPU alone: %s", error.message);
    return config;
}

static enum exit_status run_daemon(const struct options *options)
{
    /* Listing GPUs can take seconds. Until the service is up there is nothing to save. */
    status_if_stopped_at_once = outcome_has_goal(options) ? EXIT_GOAL_MISSED : EXIT_DONE;
    signals_set_exit_status(status_if_stopped_at_once);
    signal(SIGTERM, stop_at_once);
    signal(SIGINT, stop_at_once);
    signal(SIGHUP, SIG_IGN);
    if (options->no_colour)
        setenv("NO_COLOR", "1", true);

    struct run run = {.is_on_terminal = isatty(STDERR_FILENO)};
    struct error error;
    if (!outcome_begin(&run.outcome, options, &error))
        return command_fail(EXIT_FAILED, "%s", error.message);
    enum exit_status status = EXIT_DONE;
    struct inventory gpus;
    struct config *config = prepare(options, &gpus, &status);
    if (!config)
        return outcome_end(&run.outcome, status, NULL);
    if (run.is_on_terminal)
        greeting_introduce(config, &gpus);

    struct service_options service = {
        .overrides = &options->config,
        .trace = options->trace,
        .stop_after_shares = options->stop_after_shares,
        .stop_after_blocks = options->stop_after_blocks,
        .observer = {&run, should_stop, each_second, conclude},
    };
    return (enum exit_status)service_run(config, &gpus, &service);
}

const struct command command_run = {
    .name = "run",
    .summary = "mine, until SIGTERM or SIGINT",
    .flags = FLAG_CONFIG | FLAG_POOL | FLAG_DEVICES | FLAG_SOCKET | FLAG_STATE_DIR |
             FLAG_STOP_AFTER_SHARES | FLAG_TRACE | FLAG_DAEMON | FLAG_WEB | FLAG_NOTIFY,
    .run = run_daemon,
};
