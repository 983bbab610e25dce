/* A subcommand. main.c holds the table of them. */
#pragma once

#include "daemon/mining/devices/process/inventory.h"

#include <jansson.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_GOAL_MISSED = 3,
    EXIT_LOGIN_REFUSED = 4, /* this and the next two come only with --strict */
    EXIT_SHARE_REJECTED = 5,
    EXIT_PROTOCOL_BREACH = 6,
    EXIT_NO_DEVICE = 69,
    EXIT_BAD_CONFIG = 78,
};

enum flag {
    FLAG_CONFIG = 1 << 0,
    FLAG_POOL = 1 << 1,    /* --url, and all that goes with it */
    FLAG_DEVICES = 1 << 2, /* --gpus, --cpu-threads */
    FLAG_SOCKET = 1 << 3,
    FLAG_STATE_DIR = 1 << 4,
    FLAG_JSON = 1 << 5,
    FLAG_SECONDS = 1 << 6,
    FLAG_STOP_AFTER_SHARES = 1 << 7,
    FLAG_TRACE = 1 << 8,
    FLAG_NO_VERSION_ROLLING = 1 << 9,
    FLAG_DAEMON = 1 << 10, /* the flags that only `run` takes */
    FLAG_WEB = 1 << 11,
    FLAG_TEST = 1 << 12,
    FLAG_FOR = 1 << 13,
    FLAG_NOTIFY = 1 << 14,
    FLAG_SEARCH = 1 << 15, /* what `genesis` and `grind` share */
    FLAG_GENESIS = 1 << 16,
    FLAG_ROLL_TIME = 1 << 17,
    FLAG_BLOCKS = 1 << 18,
};

enum {
    OPTIONS_MAX_OPERANDS = 4
};

/* A parsed command line. What was not given is NULL, false or 0. */
struct options {
    struct config_overrides config;
    bool json, trace, strict, no_colour, no_version_rolling, test, rolls_time;
    unsigned long seconds, stop_after_shares, stop_after_blocks, limit;
    double time_limit, pause_time; /* seconds */
    const char *report, *nonce, *state, *hex;
    struct genesis_options {
        const char *message, *pubkey, *script, *time, *bits, *reward, *version;
    } genesis;
    size_t operand_count;
    const char *operands[OPTIONS_MAX_OPERANDS];
    char **arguments; /* the copy of the command line that the strings above point into */
};

struct command {
    const char *name;
    const char *summary;  /* one line for --help; NULL hides the command */
    unsigned flags;       /* the enum flag values that it takes */
    const char *operands; /* for --help, such as "POOL" or "[DEVICE]" */
    size_t min_operands, max_operands;
    enum exit_status (*run)(const struct options *options);
};

extern const struct command command_run, command_demo, command_check, command_status, command_top,
    command_blocks, command_pause, command_resume, command_reload, command_switch, command_devices,
    command_bench, command_tune, command_doctor, command_notify, command_genesis, command_grind,
    command_worker;

/* Prints "hashwarp: ..." to standard error, and returns `status`. */
enum exit_status command_fail(enum exit_status status, const char *format, ...) PRINTF_LIKE(2);

/* Returns the configuration, for config_free. On failure prints why, sets `*status` and returns
 * NULL. */
struct config *command_load_config(const struct options *options, enum config_use use,
                                   enum exit_status *status);

/* Prints `value` for --json, and releases it. */
void command_print_json(json_t *value);

/* Does the same to any stream. */
void command_write_json(FILE *out, json_t *value);

/* Returns the configuration of a command that runs its own workers, and lists its GPUs. If that
 * leaves no device, and the user has asked for neither a GPU nor a number of threads, it uses every
 * CPU core. On failure it prints why, sets `*status` and returns NULL. */
struct config *command_choose_devices(const struct options *options, struct inventory *gpus,
                                      enum exit_status *status);
