/* `hashwarp demo`: the real daemon, in a scratch folder, against a pool of our own on loopback. */
#include "common/clock.h"
#include "common/file.h"
#include "common/text/units.h"
#include "daemon/commands/command.h"
#include "daemon/commands/demo/pool.h"
#include "daemon/report/monitoring/monitoring.h"
#include "daemon/report/terminal/status_text.h"
#include "daemon/service/control/client.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* All are seconds. The first gives some dozens of shares, and a rate that has settled. */
    DEFAULT_SECONDS = 10,
    /* A first start lists the GPUs, compiles the kernels and times them. */
    START_TIME = 90,
};

struct demo {
    struct demo_pool pool;
    char folder[64], socket[96], config[96];
    char web[MONITORING_ADDRESS_SIZE]; /* "" for no page */
    bool uses_cpu;
    pid_t daemon; /* 0 once it has exited */
    int exit_status;
};

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    is_interrupted = number;
}

/* The folder is in /tmp, since TMPDIR may be too long for a socket's path. */
static bool prepare(struct demo *demo, const struct inventory *gpus, unsigned threads,
                    struct error *error)
{
    snprintf(demo->folder, sizeof demo->folder, "/tmp/hashwarp-demo-XXXXXX");
    if (!mkdtemp(demo->folder))
        return error_set(error, "cannot make a folder in /tmp: %s", strerror(errno));
    snprintf(demo->socket, sizeof demo->socket, "%s/control.sock", demo->folder);
    snprintf(demo->config, sizeof demo->config, "%s/hashwarp.toml", demo->folder);
    struct error indices = {""}, text;
    for (size_t i = 0; i < gpus->count; i++)
        error_format(&indices, "%s%u,", indices.message, gpus->gpus[i].index);
    int size = snprintf(text.message, sizeof text.message,
                        "[daemon]\nsocket = 'control.sock'\nstate_dir = 'state'\n"
                        "[mining]\ngpus = [%.600s]\ncpu_threads = %u\n"
                        "[monitoring]\nweb = '%s'\n"
                        "[[pool]]\nname = 'demo'\nurl = '127.0.0.1:%u'\nuser = 'demo'\n",
                        indices.message, threads, demo->web, demo->pool.port);
    return file_replace(demo->config, text.message, (size_t)size, error);
}

static bool start_daemon(struct demo *demo, struct error *error)
{
    demo->daemon = fork();
    if (demo->daemon == 0) {
        setpgid(0, 0); /* Ctrl-C is for the demo, which wants a last status */
        signal(SIGTTOU, SIG_IGN);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execl("/proc/self/exe", "hashwarp", "run", "--config", demo->config, NULL);
        _exit(EXIT_FAILED);
    }
    if (demo->daemon > 0)
        return true;
    demo->daemon = 0;
    return error_set(error, "cannot start the daemon: %s", strerror(errno));
}

/* Serves the pool meanwhile. It returns false if the demo should end. */
static bool pass_time(struct demo *demo, double seconds)
{
    demo_pool_serve(&demo->pool, seconds);
    if (demo->daemon && waitpid(demo->daemon, &demo->exit_status, WNOHANG) != 0)
        demo->daemon = 0;
    return demo->daemon && !is_interrupted;
}

static json_t *ask_status(const struct demo *demo)
{
    struct error unused;
    return client_request(demo->socket, REQUEST_STATUS, NULL, CLIENT_STATUS_TIMEOUT, &unused);
}

static void show_progress(const struct demo *demo, unsigned long second)
{
    json_t *status = ask_status(demo);
    printf("%4lu s  %11s  %.0f shares accepted, the best of difficulty %s\n", second,
           units_rate(status_text_number(status, "hashrate")).text,
           status_text_number(json_object_get(status, "shares"), "accepted"),
           units_difficulty(status_text_number(status, "best_share")).text);
    fflush(stdout);
    json_decref(status);
}

static void show_summary(const struct demo *demo, double seconds)
{
    json_t *status = ask_status(demo);
    struct text_sink sink = status_text_on_output();
    if (status) {
        putchar('\n');
        status_text_overview(&sink, status);
        status_text_devices(&sink, status);
    }
    json_decref(status);
    printf("\nThe pool checked and accepted %lu shares in %.0f s, which makes about %s.\n"
           "They are worth nothing: the chain is made up, at Bitcoin's difficulty.\n"
           "To mine on a real pool: %s -o stratum+tcp://HOST:PORT -u USER%s\n",
           demo->pool.accepted, seconds, units_rate(demo->pool.accepted_hashes / seconds).text,
           program_invocation_name, demo->uses_cpu ? " -t THREADS" : "");
    fflush(stdout);
}

static enum exit_status watch(struct demo *demo, unsigned long seconds)
{
    double deadline = clock_now() + START_TIME;
    while (demo->pool.job_sent == 0 && clock_now() < deadline && pass_time(demo, 0.05))
        continue;
    if (*demo->web && demo->daemon)
        printf("The status page is at http://%s/ until the demo ends; Ctrl-C ends it.\n",
               demo->web);
    fflush(stdout);
    double began = clock_now();
    for (unsigned long second = 1; second <= seconds && pass_time(demo, 1); second++)
        show_progress(demo, second);
    if (!demo->daemon)
        return command_fail(WIFEXITED(demo->exit_status) &&
                                    WEXITSTATUS(demo->exit_status) == EXIT_NO_DEVICE
                                ? EXIT_NO_DEVICE
                                : EXIT_FAILED,
                            "the daemon has ended");
    show_summary(demo, clock_now() - began);
    kill(demo->daemon, SIGTERM);
    while (demo->daemon)
        pass_time(demo, 0.02);
    return demo->pool.accepted || is_interrupted
               ? EXIT_DONE
               : command_fail(EXIT_FAILED, "no share was found; try \"hashwarp doctor\"");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static enum exit_status run_demo(const struct options *given)
{
    struct options options = *given;
    options.config.no_file = true; /* no file of the user's has a say */
    enum exit_status status;
    struct inventory gpus;
    struct config *config = command_choose_devices(&options, &gpus, &status);
    if (!config)
        return status;
    if (config->web.port && !url_is_loopback(config->web.host)) {
        config_free(config);
        return command_fail(EXIT_USAGE,
                            "the demo serves its page on loopback only; use --web 127.0.0.1:9421");
    }
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    signal(SIGHUP, interrupt);

    struct demo demo = {.uses_cpu = config->cpu_threads};
    struct error error;
    if (config->web.port)
        monitoring_address_text(demo.web, &config->web);
    unsigned long seconds = options.seconds ? options.seconds
                            : *demo.web     ? ULONG_MAX
                                            : DEFAULT_SECONDS;
    if (demo_pool_open(&demo.pool, &error) && prepare(&demo, &gpus, config->cpu_threads, &error) &&
        start_daemon(&demo, &error))
        status = watch(&demo, seconds);
    else
        status = command_fail(EXIT_FAILED, "%s", error.message);
    demo_pool_close(&demo.pool);
    if (*demo.socket)
        nftw(demo.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    config_free(config);
    return status;
}

const struct command command_demo = {
    .name = "demo",
    .summary = "mine for a moment against a built-in pool on loopback",
    .flags = FLAG_DEVICES | FLAG_SECONDS | FLAG_WEB,
    .run = run_demo,
};
