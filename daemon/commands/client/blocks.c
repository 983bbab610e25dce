/* `hashwarp blocks`: the found blocks, from the state folder and from the daemon that uses it. */
#include "daemon/blocks/block_table.h"
#include "daemon/blocks/import.h"
#include "daemon/commands/command.h"
#include "daemon/report/terminal/status_text.h"
#include "daemon/service/control/client.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    FORMAT = 1,
    TIMEOUT = 2,     /* seconds; a daemon that does not answer leaves us with what it has stored */
    TEXT_LIMIT = 20, /* blocks, which fit a terminal together with the totals */
    /* Blocks that are read at once. No lock is held between two pages, so a slow reader of our
     * output holds up no daemon. */
    PAGE = 1000,
};

struct listing {
    struct database_file file;
    const struct options *options;
    unsigned states;  /* as in struct block_filter */
    json_t *latest;   /* the daemon's own latest blocks, or NULL */
    uint64_t printed; /* blocks */
};

static bool is_wanted(const struct listing *listing, const json_t *block)
{
    return !listing->states || listing->states & 1U << block_state_named(sql_text(block, "state"));
}

static void print_block(struct listing *listing, const json_t *block)
{
    if (!is_wanted(listing, block))
        return;
    if (listing->options->json) {
        fputs(listing->printed ? ",\n    " : "\n    ", stdout);
        json_dumpf(block, stdout, JSON_REAL_PRECISION(15));
    } else {
        struct text_sink sink = status_text_on_output();
        if (!listing->printed)
            status_text_block_heading(&sink);
        status_text_block(&sink, block);
    }
    listing->printed++;
}

/* The daemon knows its latest blocks better than a disk that is failing. */
static const json_t *latest_form(const struct listing *listing, const json_t *stored)
{
    const char *hash = sql_text(stored, "hash");
    size_t i;
    const json_t *block;
    json_array_foreach (listing->latest, i, block)
        if (strcmp(sql_text(block, "hash"), hash) == 0)
            return block;
    return stored;
}

/* Returns the newest of the daemon's wanted blocks that are not stored, up to `limit`. */
static json_t *unstored_blocks(struct listing *listing, uint64_t limit)
{
    json_t *unstored = json_array();
    for (size_t i = json_array_size(listing->latest); i-- && json_array_size(unstored) < limit;) {
        json_t *block = json_array_get(listing->latest, i);
        json_t *stored = block_table_list(
            &listing->file, &(struct block_filter){.hash = sql_text(block, "hash"), .limit = 1});
        if (!json_array_size(stored) && is_wanted(listing, block))
            json_array_insert(unstored, 0, block);
        json_decref(stored);
    }
    return unstored;
}

/* Prints the latest `limit` stored blocks, oldest first. */
static bool print_stored_blocks(struct listing *listing, uint64_t limit)
{
    struct block_filter filter = {.states = listing->states, .skip = limit, .limit = 1};
    json_t *page = limit < INT32_MAX ? block_table_list(&listing->file, &filter) : json_array();
    filter = (struct block_filter){.states = listing->states, .is_oldest_first = true};
    /* The first page is the one block before those that we print, if there is one. */
    for (bool has_more = true; page && has_more && limit;) {
        json_t *last = json_array_get(page, json_array_size(page) - 1), *before = page, *block;
        filter.after = last ? sql_text(last, "hash") : NULL;
        filter.limit = limit < PAGE ? (unsigned)limit : PAGE;
        page = block_table_list(&listing->file, &filter);
        json_decref(before);
        size_t i;
        json_array_foreach (page, i, block)
            print_block(listing, latest_form(listing, block));
        has_more = json_array_size(page) > 0 && !ferror(stdout);
        limit -= json_array_size(page);
    }
    bool is_read = page;
    json_decref(page);
    return is_read;
}

static void print_text_ending(const struct listing *listing, const struct tallies *tallies,
                              const json_t *totals, uint64_t unlisted)
{
    struct text_sink sink = status_text_on_output();
    uint64_t wanted = 0;
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        if (!listing->states || listing->states & 1U << state)
            wanted += tallies->by_state[state];
    if (wanted > listing->printed)
        status_text_line(&sink, TONE_PLAIN,
                         "these are the latest %" PRIu64 " of %" PRIu64 "; --limit shows more",
                         listing->printed, wanted);
    else if (!listing->printed)
        status_text_line(&sink, TONE_PLAIN, "no %sblock is recorded in %s",
                         listing->states ? "such " : "", listing->file.folder);
    if (unlisted)
        status_text_line(&sink, TONE_PLAIN, "%" PRIu64 " more are counted, but have no record",
                         unlisted);
    status_text_earnings(&sink, totals);
}

static bool print_listing(struct listing *listing)
{
    const struct options *options = listing->options;
    uint64_t limit = options->limit ? options->limit : options->json ? UINT64_MAX : TEXT_LIMIT;
    struct tallies tallies = {0};
    json_int_t unlisted;
    if (!sql_integer(&listing->file.sql, "SELECT unlisted_blocks FROM totals", NULL, &unlisted))
        return database_file_fail(&listing->file);
    if (!block_table_tallies(&listing->file, &tallies))
        return false;
    json_t *totals = tallies_json(&tallies), *unstored = unstored_blocks(listing, limit), *block;
    if (options->json) {
        printf("{\n  \"format\": %d,\n  \"unlisted\": %lld,\n  \"totals\": ", FORMAT, unlisted);
        json_dumpf(totals, stdout, 0);
        fputs(",\n  \"blocks\": [", stdout);
    }
    bool is_read = print_stored_blocks(listing, limit - json_array_size(unstored));
    size_t i;
    json_array_foreach (unstored, i, block)
        print_block(listing, block);
    /* A listing that is cut short is not valid JSON, so no script takes it for the whole. */
    if (is_read && options->json)
        fputs("\n  ]\n}\n", stdout);
    else if (is_read)
        print_text_ending(listing, &tallies, totals, (uint64_t)unlisted);
    json_decref(unstored);
    json_decref(totals);
    tallies_free(&tallies);
    return is_read;
}

static bool print_bytes(struct database_file *file, const char *hash)
{
    json_t *rows = sql_rows(&file->sql,
                            "SELECT is_from_node, hex FROM blocks LEFT JOIN block_bytes USING "
                            "(hash) WHERE hash = lower(?)",
                            json_pack("[s]", hash));
    if (!rows)
        return database_file_fail(file);
    const json_t *row = json_array_get(rows, 0);
    bool has_bytes = *sql_text(row, "hex");
    if (has_bytes)
        puts(sql_text(row, "hex"));
    else if (!row)
        error_format(&file->error, "no block %s is recorded in %s", hash, file->folder);
    else if (sql_count(row, "is_from_node"))
        error_format(&file->error,
                     "the bytes of block %s are no longer kept, since a node has had it "
                     "on its chain; \"bitcoin-cli getblock HASH 0\" prints them",
                     hash);
    else
        error_format(&file->error, "block %s was mined for a pool, and only the pool has all of it",
                     hash);
    json_decref(rows);
    return has_bytes;
}

static enum exit_status read_folder(struct listing *listing, const char *folder)
{
    struct database_file *file = &listing->file;
    struct error notice;
    const char *hash = listing->options->hex;
    bool is_open = import_open_to_read(file, folder, &notice);
    if (*notice.message)
        command_fail(EXIT_DONE, "%s", notice.message);
    bool is_done = is_open && (hash ? print_bytes(file, hash) : print_listing(listing));
    database_file_close(file);
    if (is_done && fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_DONE;
    if (is_done)
        return command_fail(EXIT_FAILED, "cannot write the output: %s", strerror(errno));
    bool is_forbidden = !is_open && access(file->path, R_OK) != 0 && errno == EACCES;
    return command_fail(EXIT_FAILED, "%s%s", file->error.message,
                        is_forbidden ? "; run this as the daemon's user, or in its group" : "");
}

static bool check_options(const struct options *options, unsigned *states, struct error *error)
{
    uint8_t hash[HASH_SIZE];
    if (options->hex && (options->json || options->state || options->limit))
        return error_set(error, "--hex prints one block, and takes no --json, --state or --limit");
    if (options->hex && !hex_decode_hash(hash, options->hex))
        return error_set(error, "--hex takes a block's hash, which is 64 hexadecimal digits");
    if (!options->state || (*states = block_filter_states(options->state)))
        return true;
    error_format(error, "there is no state \"%s\"; write lost", options->state);
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        error_format(error, "%s, %s", error->message, block_state_name(state));
    return false;
}

static enum exit_status list_blocks(const struct options *options)
{
    const struct config_overrides *named = &options->config;
    struct listing listing = {.options = options};
    struct error error;
    if (!check_options(options, &listing.states, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    enum exit_status result = EXIT_DONE;
    struct config *config = command_load_config(options, CONFIG_FOR_TOOL, &result);
    if (!config)
        return result;
    json_t *status = client_request(named->path ? config->socket : named->socket, REQUEST_STATUS,
                                    NULL, TIMEOUT, &error);
    const char *in_use = status_text_text(status, "state_dir");
    const char *folder = named->path || named->state_dir || !*in_use ? config->state_dir : in_use;
    if (strcmp(folder, in_use) == 0)
        listing.latest = json_object_get(status, "found_blocks");
    if (!status && named->socket && !named->path && !named->state_dir)
        result =
            command_fail(EXIT_FAILED, "%s; or name its folder with --state-dir", error.message);
    else
        result = read_folder(&listing, folder);
    json_decref(status);
    config_free(config);
    return result;
}

const struct command command_blocks = {
    .name = "blocks",
    .summary = "list the blocks found, what became of each, and what they earned",
    .flags = FLAG_CONFIG | FLAG_SOCKET | FLAG_STATE_DIR | FLAG_JSON | FLAG_BLOCKS,
    .run = list_blocks,
};
