/* `hashwarp doctor`: tries all that mining needs, and gives the fix for each failure. */
#include "common/clock.h"
#include "common/memory.h"
#include "common/text/units.h"
#include "daemon/base/log.h"
#include "daemon/blocks/block_table.h"
#include "daemon/blocks/import.h"
#include "daemon/commands/command.h"
#include "daemon/mining/devices/process/child.h"
#include "daemon/report/json.h"
#include "daemon/report/terminal/status_text.h"
#include "daemon/service/control/client.h"
#include "daemon/sources/probe.h"
#include "daemon/sources/source.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct checks {
    struct text_sink sink;
    unsigned failures;
    double hashrate; /* of the devices that have passed */
    json_t *shown;   /* the problems that have been shown, as status gives them */
};

static bool report(struct checks *checks, bool passed, const char *subject,
                   const struct error *finding)
{
    status_text_line(&checks->sink, passed ? TONE_GOOD : TONE_BAD, "%-4s %s: %s",
                     passed ? "ok" : "FAIL", subject, finding->message);
    fflush(stdout);
    checks->failures += !passed;
    return passed;
}

static bool is_shown(const struct checks *checks, const json_t *problem)
{
    size_t i;
    const json_t *other;
    json_array_foreach (checks->shown, i, other)
        if (json_equal(json_object_get(other, "kind"), json_object_get(problem, "kind")) &&
            *status_text_text(other, "subject") &&
            json_equal(json_object_get(other, "subject"), json_object_get(problem, "subject")))
            return true;
    return false;
}

/* Shows a list of problems as status gives it. An error fails the check, and a warning is a note.
 */
static void report_problems(struct checks *checks, const char *subject, const json_t *problems)
{
    size_t i;
    json_t *problem;
    json_array_foreach (problems, i, problem) {
        if (is_shown(checks, problem))
            continue;
        json_array_append(checks->shown, problem);
        const char *title = status_text_text(problem, "title");
        struct error finding;
        error_format(&finding, "%s: %s; %s", title, status_text_text(problem, "cause"),
                     status_text_text(problem, "advice"));
        if (strcmp(status_text_text(problem, "severity"), severity_name(SEVERITY_ERROR)) == 0)
            report(checks, false, subject, &finding);
        else
            status_text_line(&checks->sink, TONE_WARNING, "note %s: %s", subject, finding.message);
    }
}

/* Has the daemon's own finders judge a snapshot of what doctor has seen, and frees the snapshot. */
static void judge(struct checks *checks, const char *subject, const struct problem_family *family,
                  struct snapshot *seen)
{
    seen->time = clock_unix();
    problems_find_family(&seen->problems, family, seen);
    json_t *problems = status_problems_to_json(&seen->problems);
    report_problems(checks, subject, problems);
    json_decref(problems);
    problems_free(&seen->problems);
    free(seen);
}

static bool check_config(struct config *config, const struct options *options,
                         struct error *finding)
{
    if (config_load(config, &options->config, CONFIG_FOR_MINING, finding) != CONFIG_LOADED ||
        !source_check_pools(config, finding))
        return false;
    error_format(finding, "%s is valid", *config->path ? config->path : "the command line");
    return true;
}

/* It makes nothing, since a folder made by root would be closed to the service. */
static bool check_folder(const char *path, struct error *finding)
{
    char copy[CONFIG_PATH_SIZE];
    snprintf(copy, sizeof copy, "%s", path);
    char *nearest = copy;
    struct stat status;
    while (stat(nearest, &status) != 0 && (errno == ENOENT || errno == ENOTDIR) &&
           strlen(nearest) > 1)
        nearest = dirname(nearest);
    if (access(nearest, W_OK | X_OK) != 0 || !S_ISDIR(status.st_mode))
        return error_set(finding,
                         "%s is not a folder that this user can write in; fix that, run as the "
                         "daemon's user, or set state_dir",
                         nearest);
    error_format(finding, "%s can be written", path);
    return true;
}

static bool check_device_files(struct error *finding)
{
    glob_t found;
    glob("/dev/nvidia*", GLOB_MARK, NULL, &found);
    glob("/dev/dxg", GLOB_APPEND, NULL, &found); /* WSL2 has this one in their place */
    const char *closed = NULL;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!strchr(found.gl_pathv[i] + strlen("/dev/"), '/') &&
            access(found.gl_pathv[i], R_OK | W_OK) != 0)
            closed = found.gl_pathv[i];
    bool passed = found.gl_pathc && !closed;
    if (closed)
        error_format(finding, "no permission to use %s; add this user to its group", closed);
    else
        error_format(finding, passed
                                  ? "they can be opened"
                                  : "there is no /dev/nvidia*; install the driver and reboot, or "
                                    "run \"nvidia-modprobe -u -c 0\" as root");
    globfree(&found);
    return passed;
}

static bool check_worker(struct checks *checks, const char *uuid, unsigned threads,
                         unsigned heat_limit, struct error *finding)
{
    struct child child;
    if (!(*uuid ? child_start_gpu(&child, uuid, "", 0, finding)
                : child_start_cpu(&child, threads, finding)))
        return false;
    struct message message = {0};
    bool lacks_sensor = false;
    /* Sensor readings keep coming from a worker that hangs, so the time is for all messages. */
    double deadline = clock_now() + CHILD_START_TIME;
    while (message.type != MESSAGE_READY && message.type != MESSAGE_FAILED &&
           message_receive(child.descriptor, &message, deadline - clock_now(), finding) ==
               MESSAGE_RECEIVED) {
        if (message.type == MESSAGE_WARNING)
            status_text_line(&checks->sink, TONE_WARNING, "note %s", message.text);
        if (message.type == MESSAGE_SENSORS)
            lacks_sensor = isnan(message.sensors.temperature);
    }
    child_stop(&child);
    if (message.type != MESSAGE_READY)
        return error_set(finding, "%s",
                         message.type == MESSAGE_FAILED
                             ? message.text
                             : "the worker crashed or hung; see dmesg, and reboot");
    checks->hashrate += message.speed.hashrate;
    error_format(finding, "%spassed the self-test; %s does %s",
                 *uuid ? "compiled the kernel, " : "", message.speed.variant,
                 units_rate(message.speed.hashrate).text);
    if (heat_limit && lacks_sensor)
        status_text_line(
            &checks->sink, TONE_WARNING,
            "note %s: its temperature cannot be read, so the limit of %u C will not be kept", uuid,
            heat_limit);
    return true;
}

static void check_devices(struct checks *checks, const struct config *config)
{
    struct inventory gpus;
    struct error finding;
    if (!inventory_for_mining(&gpus, config, &finding)) {
        report(checks, false, "driver", &finding);
        /* Some systems have no such files and work all the same, so they are only a suspect. */
        if (config->gpus.all || config->gpus.count)
            report(checks, check_device_files(&finding), "device nodes", &finding);
    } else if (gpus.count) {
        error_format(&finding, "version %s opens %zu GPU%s",
                     *gpus.gpus->driver ? gpus.gpus->driver : "unknown", gpus.count,
                     gpus.count == 1 ? "" : "s");
        report(checks, true, "driver and device nodes", &finding);
    } else if (*finding.message) {
        status_text_line(&checks->sink, TONE_WARNING, "note only the CPU can mine: %s",
                         finding.message);
    }
    for (size_t i = 0; i < gpus.count; i++) {
        char name[DEVICE_NAME_SIZE + 20];
        snprintf(name, sizeof name, "gpu%u (%s)", gpus.gpus[i].index, gpus.gpus[i].name);
        unsigned heat_limit = inventory_limits(config, &gpus.gpus[i]).max_temperature;
        report(checks, check_worker(checks, gpus.gpus[i].uuid, 0, heat_limit, &finding), name,
               &finding);
    }
    if (config->cpu_threads)
        report(checks, check_worker(checks, "", config->cpu_threads, 0, &finding), "cpu", &finding);
}

static void describe_node(const struct checks *checks, const struct pool_snapshot *pool,
                          struct error *finding)
{
    const struct chain *chain = pool->node.identity.chain;
    const char *network = pool->node.identity.network;
    error_format(finding, "%s%s%s%s, height %" PRIu32 ", difficulty %s; a block pays %s to %s",
                 chain->title, *network ? " (" : "", network, *network ? ")" : "",
                 pool->payout.height, units_difficulty(pool->network_difficulty).text,
                 chain_amount(&pool->node.identity, pool->payout.paid).text, pool->payout.address);
    if (pool->payout.required)
        error_format(finding, "%s, and %s to the payees that the chain requires", finding->message,
                     chain_amount(&pool->node.identity, pool->payout.required).text);
    double hashes = pool->network_difficulty * TARGET_HASHES_PER_DIFFICULTY;
    double seconds = hashes / checks->hashrate + pool->node.block_interval;
    if (seconds < 0.01) /* as on regtest, where the node sets the pace */
        error_format(finding, "%s; expect them as fast as the node takes them", finding->message);
    else if (checks->hashrate > 0)
        error_format(finding, "%s; at %s, expect one about every %s", finding->message,
                     units_rate(checks->hashrate).text, units_duration(seconds).text);
}

static void check_pool(struct checks *checks, const struct pool_config *config)
{
    char name[CONFIG_NAME_SIZE + 8];
    snprintf(name, sizeof name, "pool %.63s", config->name);
    struct snapshot *seen = memory_new(sizeof *seen);
    struct pool_snapshot *pool = &seen->pools[seen->pool_count++];
    struct error finding;
    if (probe_pool(config, pool, &finding)) {
        if (pool->node.identity.chain)
            describe_node(checks, pool, &finding);
        else
            error_format(&finding, "logged in at %s, and got a job", config->url.text);
        report(checks, true, name, &finding);
        if (pool->node.identity.chain && !pool->node.is_checked)
            status_text_line(&checks->sink, TONE_WARNING,
                             "note %s: the node judges no proposals, so our blocks are unchecked",
                             name);
    }
    pool->retry_in = NAN; /* doctor makes no further attempt */
    seen->steady_rate = checks->hashrate;
    judge(checks, name, &node_problems, memory_copy(seen, sizeof *seen));
    judge(checks, name, &pool_problems, seen);
}

/* A folder that cannot be read has failed its own check already. */
static void check_blocks(struct checks *checks, const char *state_dir)
{
    struct database_file file;
    struct error notice;
    struct block_list troubled = {0};
    bool is_read =
        import_open_to_read(&file, state_dir, &notice) && block_table_troubled(&file, &troubled);
    if (is_read ? *notice.message : access(state_dir, R_OK | X_OK) == 0)
        report(checks, false, "found blocks", is_read ? &notice : &file.error);
    struct snapshot *seen = memory_new(sizeof *seen);
    for (size_t i = troubled.count; i-- && seen->troubled_block_count < SNAPSHOT_TROUBLED_BLOCKS;)
        seen->troubled_blocks[seen->troubled_block_count++] = *troubled.blocks[i];
    judge(checks, "found blocks", &block_problems, seen);
    block_list_free(&troubled);
    database_file_close(&file);
}

/* A daemon that runs with this configuration knows of what only shows over time. */
static void check_daemon(struct checks *checks, const struct config *config)
{
    struct error unused;
    json_t *status = config->may_share_state_dir
                         ? NULL
                         : client_request(*config->socket ? config->socket : NULL, REQUEST_STATUS,
                                          NULL, CLIENT_STATUS_TIMEOUT, &unused);
    if (strcmp(status_text_text(status, "state_dir"), config->state_dir) == 0)
        report_problems(checks, "running daemon", json_object_get(status, "problems"));
    json_decref(status);
}

static enum exit_status doctor(const struct options *options)
{
    log_set_level(LOG_LEVEL_ERROR);
    struct checks checks = {.sink = status_text_on_output(), .shown = json_array()};
    struct config *config = memory_new(sizeof *config);
    struct error finding;
    if (!report(&checks, check_config(config, options, &finding), "configuration", &finding))
        config_parse(config, "", "", 0, &finding);
    report(&checks, check_folder(config->state_dir, &finding), "state folder", &finding);
    check_devices(&checks, config);
    for (size_t i = 0; i < config->pool_count; i++)
        check_pool(&checks, &config->pools[i]);
    check_blocks(&checks, config->state_dir);
    check_daemon(&checks, config);
    json_decref(checks.shown);
    config_free(config);
    return checks.failures ? EXIT_FAILED : EXIT_DONE;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "check the driver, the devices, the configuration and each pool's log-in",
    .flags = FLAG_CONFIG | FLAG_POOL | FLAG_DEVICES | FLAG_STATE_DIR,
    .run = doctor,
};
