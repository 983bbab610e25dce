/* What `genesis` and `grind` share: the devices, the line of progress, and the ways to stop. */
#pragma once

#include "daemon/commands/command.h"
#include "daemon/mining/devices/offline_miner.h"

enum search_outcome {
    SEARCH_FOUND,
    SEARCH_EXHAUSTED, /* no header meets the target */
    SEARCH_STOPPED,   /* by a signal, or at the time limit */
    SEARCH_FAILED,    /* a device has failed, and the log says why */
};

struct search {
    struct config *config;
    struct offline_miner miner;
    struct ordered_search order;

    /* These describe the latest run. */
    uint8_t header[HEADER_SIZE]; /* the answer, or else the first header that was not ruled out */
    double hashes, seconds;      /* since a device began to hash */
};

/* Chooses the devices, starts the time limit, and catches the signals that stop a search. From then
 * on, a stop also interrupts a call that waits for input. If this returns EXIT_DONE, close the
 * search afterwards. Otherwise it has printed why not. */
enum exit_status search_open(struct search *search, const struct options *options);

/* Looks for the first header, from `first` on, that meets its target. Its bits must be valid. */
enum search_outcome search_run(struct search *search, const uint8_t first[HEADER_SIZE],
                               bool rolls_time);

/* Makes the devices idle, as they must be before another run. It returns false if one has failed.
 */
bool search_rest(struct search *search);

/* Returns "stopped" or "the time limit has passed" once that is so, and until then NULL. */
const char *search_stop_reason(void);

/* Describes the latest run for --json. The caller releases the result. */
json_t *search_to_json(const struct search *search, enum search_outcome outcome);

/* Says why the latest run was cut short, and prints the command line that goes on from there: that
 * of `rest`, with --nonce added. Returns the exit status. */
enum exit_status search_explain_stop(const struct search *search, enum search_outcome outcome,
                                     const struct command *command, struct options rest);

void search_close(struct search *search);
