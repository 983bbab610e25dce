/* `hashwarp grind`: the lowest nonce for a header. It stands in for `bitcoin-util grind`. */
#include "common/bytes.h"
#include "common/text/hex.h"
#include "config/user_input.h"
#include "daemon/commands/search/search.h"
#include "daemon/commands/search/values.h"

#include <errno.h>
#include <string.h>

enum {
    LINE_SIZE = 1024 /* holds a header, with any spaces around it */
};

static const char no_header[] = "a header is 80 bytes, as 160 hexadecimal digits";

/* The header's own nonce is replaced: the search begins at --nonce, or else at 0. */
static bool read_header(uint8_t out[HEADER_SIZE], const char *text, const struct options *options,
                        struct error *error)
{
    size_t size;
    if (!values_read_bytes(out, HEADER_SIZE, &size, "", text, error) || size != HEADER_SIZE)
        return error_set(error, no_header);
    uint32_t nonce = 0;
    if (!values_read_field(&nonce, "--nonce", options->nonce, error))
        return false;
    bytes_store_le32(out + HEADER_NONCE, nonce);
    return target_from_bits(&(struct target){0}, bytes_load_le32(out + HEADER_BITS), error);
}

/* `line` is the header's place in the input, or 0 for an operand. */
static enum exit_status report(const struct search *search, enum search_outcome outcome,
                               const struct options *options, size_t line)
{
    char header[HEX_SIZE(HEADER_SIZE)];
    hex_encode(header, search->header, HEADER_SIZE);
    if (options->json) {
        json_t *result = search_to_json(search, outcome);
        json_dumpf(result, stdout, JSON_REAL_PRECISION(6));
        json_decref(result);
        putchar('\n');
    } else if (outcome == SEARCH_FOUND) {
        puts(header);
    } else if (outcome == SEARCH_EXHAUSTED && line) {
        puts("none"); /* keeps the answers in step with the headers */
    }
    if (outcome == SEARCH_FOUND)
        return EXIT_DONE;
    if (line)
        command_fail(EXIT_DONE, "line %zu has no answer:", line);
    if (outcome == SEARCH_EXHAUSTED)
        return command_fail(EXIT_FAILED, "no nonce meets the header's target; %s",
                            options->rolls_time ? "its time can go no further"
                                                : "change its time, or use --roll-time");
    struct options rest = *options;
    rest.operands[0] = header;
    return search_explain_stop(search, outcome, &command_grind, rest);
}

/* Reads on to the next line that is not blank. It returns false at the end of the input, and also,
 * with `*status` set, if it cannot go on. */
static bool next_header(uint8_t out[HEADER_SIZE], size_t *line, const struct options *options,
                        enum exit_status *status)
{
    char text[LINE_SIZE], trimmed[LINE_SIZE];
    struct error error;
    while (!search_stop_reason() && fgets(text, sizeof text, stdin) && !ferror(stdin)) {
        ++*line;
        if ((!strchr(text, '\n') && !feof(stdin)) ||
            !user_input_trim(trimmed, sizeof trimmed, text, &error))
            error_format(&error, "%s, in ASCII or UTF-8, on a line of its own", no_header);
        else if (!*trimmed)
            continue;
        else if (read_header(out, trimmed, options, &error))
            return true;
        *status = command_fail(EXIT_USAGE, "line %zu: %s", *line, error.message);
        return false;
    }
    if (search_stop_reason())
        *status = command_fail(EXIT_GOAL_MISSED, "%s; to go on, begin at line %zu of the input",
                               search_stop_reason(), *line + 1);
    else if (ferror(stdin))
        *status = command_fail(EXIT_FAILED, "cannot read the input: %s", strerror(errno));
    return false;
}

/* Each answer is written before the next line is read, so a program can ask for one at a time. */
static enum exit_status grind_lines(struct search *search, const struct options *options)
{
    enum exit_status status = EXIT_DONE;
    uint8_t header[HEADER_SIZE];
    for (size_t line = 0; next_header(header, &line, options, &status);) {
        enum search_outcome outcome = search_run(search, header, options->rolls_time);
        if (outcome != SEARCH_FOUND && outcome != SEARCH_EXHAUSTED)
            return report(search, outcome, options, line);
        if (report(search, outcome, options, line) != EXIT_DONE)
            status = EXIT_FAILED;
        if (fflush(stdout) != 0)
            return command_fail(EXIT_FAILED, "cannot write the output: %s", strerror(errno));
        if (!search_rest(search))
            return command_fail(EXIT_FAILED, "a device failed after line %zu", line);
    }
    return status;
}

static enum exit_status grind(const struct options *options)
{
    bool reads_lines = strcmp(options->operands[0], "-") == 0;
    uint8_t header[HEADER_SIZE];
    struct error error;
    if (reads_lines && options->nonce)
        return command_fail(EXIT_USAGE, "--nonce goes with one header, not with \"-\"");
    if (!reads_lines && !read_header(header, options->operands[0], options, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);

    struct search search;
    enum exit_status status = search_open(&search, options);
    if (status != EXIT_DONE)
        return status;
    status = reads_lines
                 ? grind_lines(&search, options)
                 : report(&search, search_run(&search, header, options->rolls_time), options, 0);
    search_close(&search);
    return status;
}

const struct command command_grind = {
    .name = "grind",
    .summary = "find the lowest nonce for a block header, in place of bitcoin-util grind",
    .flags = FLAG_CONFIG | FLAG_DEVICES | FLAG_STATE_DIR | FLAG_JSON | FLAG_SEARCH | FLAG_ROLL_TIME,
    .operands = "(HEADER_HEX | -)",
    .min_operands = 1,
    .max_operands = 1,
    .run = grind,
};
