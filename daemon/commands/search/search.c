#include "daemon/commands/search/search.h"

#include "common/bytes.h"
#include "common/clock.h"
#include "common/text/hex.h"
#include "common/text/units.h"
#include "daemon/base/log.h"
#include "daemon/commands/search/command_line.h"

#include <math.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static const double progress_seconds = 0.25;
static const char erase_line[] = "\r\033[K";

static volatile sig_atomic_t stop_signal;

static void on_signal(int number)
{
    if (!stop_signal)
        stop_signal = number;
}

static void catch_stops(double deadline)
{
    struct sigaction action = {.sa_handler = on_signal};
    sigemptyset(&action.sa_mask);
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGALRM, 0}; *number; number++) {
        sigaddset(&action.sa_mask, *number);
        sigaction(*number, &action, NULL);
    }
    sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
    if (isfinite(deadline)) {
        long microseconds = (long)fmax((deadline - clock_now()) * 1e6, 1);
        /* The alarm repeats, since it may come just before a wait for input begins. */
        struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000},
                                  .it_interval = {1, 0}};
        setitimer(ITIMER_REAL, &timer, NULL);
    }
}

const char *search_stop_reason(void)
{
    return !stop_signal ? NULL : stop_signal == SIGALRM ? "the time limit has passed" : "stopped";
}

enum exit_status search_open(struct search *search, const struct options *options)
{
    double deadline = options->time_limit > 0 ? clock_now() + options->time_limit : INFINITY;
    enum exit_status status;
    struct inventory gpus;
    *search = (struct search){.config = command_choose_devices(options, &gpus, &status)};
    if (!search->config)
        return status;
    log_set_level(LOG_LEVEL_WARNING);
    offline_miner_open(&search->miner, search->config, &gpus);
    catch_stops(deadline);
    return EXIT_DONE;
}

/* Each hash is as likely to hit as the first, so the expected time does not count down. The cursor
 * is left at the start of the line, where a line of the log can take its place. */
static void show_progress(const struct search *search)
{
    double rate = search->hashes / search->seconds;
    double expected = ordered_search_expected_hashes(&search->order);
    if (search->hashes > 0)
        fprintf(stderr, "%s%s, %s hashes in %s; expected: %s in %s\r", erase_line,
                units_rate(rate).text, units_difficulty(search->hashes).text,
                units_duration(search->seconds).text, units_difficulty(expected).text,
                units_duration(expected / rate).text);
    else
        fprintf(stderr, "%sstarting the devices\r", erase_line);
}

enum search_outcome search_run(struct search *search, const uint8_t first[HEADER_SIZE],
                               bool rolls_time)
{
    struct ordered_search *order = &search->order;
    ordered_search_free(order);
    ordered_search_begin(order, first, rolls_time, &(struct error){""});
    offline_miner_search(&search->miner, order);

    double hashes_before = search->miner.job_queue.hashes, began = clock_now(), shown = began;
    bool is_sound = true, has_begun = false, is_terminal = isatty(STDERR_FILENO);
    search->hashes = search->seconds = 0;
    while (is_sound && !stop_signal && !ordered_search_is_over(order)) {
        has_begun |= order->pending_count > 0;
        is_sound = offline_miner_step(&search->miner);
        double now = clock_now();
        if (!has_begun)
            began = now;
        search->hashes = search->miner.job_queue.hashes - hashes_before;
        search->seconds = now - began;
        if (is_terminal && now >= shown + progress_seconds) {
            show_progress(search);
            shown = now;
        }
    }
    if (is_terminal)
        fputs(erase_line, stderr);

    ordered_search_header(order, search->header);
    if (ordered_search_is_over(order))
        return order->has_hit ? SEARCH_FOUND : SEARCH_EXHAUSTED;
    return stop_signal ? SEARCH_STOPPED : SEARCH_FAILED;
}

bool search_rest(struct search *search)
{
    return offline_miner_withdraw(&search->miner);
}

json_t *search_to_json(const struct search *search, enum search_outcome outcome)
{
    json_int_t time = bytes_load_le32(search->header + HEADER_TIME);
    json_int_t nonce = bytes_load_le32(search->header + HEADER_NONCE);
    uint8_t hash[HASH_SIZE];
    hash_sha256d(hash, search->header, HEADER_SIZE);
    char header[HEX_SIZE(HEADER_SIZE)], hash_text[HEX_SIZE(HASH_SIZE)];
    hex_encode(header, search->header, HEADER_SIZE);

    json_t *result = json_pack("{sb sI sf}", "found", outcome == SEARCH_FOUND, "hashes",
                               (json_int_t)search->hashes, "seconds", search->seconds);
    json_t *place = json_pack("{ss sI sI}", "header", header, "time", time, "nonce", nonce);
    if (outcome == SEARCH_FOUND) {
        json_object_set_new(result, "hash", json_string(hex_encode_hash(hash_text, hash)));
        json_object_update(result, place);
        json_object_set_new(result, "bits",
                            json_sprintf("%08x", bytes_load_le32(search->header + HEADER_BITS)));
    } else if (outcome != SEARCH_EXHAUSTED) {
        json_object_set(result, "resume", place);
    }
    json_decref(place);
    return result;
}

enum exit_status search_explain_stop(const struct search *search, enum search_outcome outcome,
                                     const struct command *command, struct options rest)
{
    char nonce[16];
    snprintf(nonce, sizeof nonce, "%u", bytes_load_le32(search->header + HEADER_NONCE));
    rest.nonce = nonce;
    if (offline_miner_failed_to_start(&search->miner) && outcome == SEARCH_FAILED)
        return command_fail(EXIT_NO_DEVICE, "a device cannot start; choose others with --gpus");
    enum exit_status status =
        command_fail(outcome == SEARCH_STOPPED ? EXIT_GOAL_MISSED : EXIT_FAILED,
                     "%s after %s hashes; to go on from there, run:",
                     outcome == SEARCH_STOPPED ? search_stop_reason() : "a device failed",
                     units_difficulty(search->hashes).text);
    command_line_print(stderr, command, &rest);
    return status;
}

void search_close(struct search *search)
{
    /* An alarm could interrupt the writing of the output. */
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    offline_miner_close(&search->miner);
    ordered_search_free(&search->order);
    config_free(search->config);
}
