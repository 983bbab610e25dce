/* `hashwarp blocks`: every found block, from the state folder and from the daemon that uses it. */
#include "daemon/blocks/block_files.h"
#include "daemon/commands/command.h"
#include "daemon/report/terminal/status_text.h"
#include "daemon/service/control/client.h"

#include <inttypes.h>
#include <string.h>

enum {
    FORMAT = 1,
    TIMEOUT = 2, /* seconds; a daemon that does not answer leaves us with what it has stored */
};

/* The daemon's latest blocks replace their stored forms, which a failing disk leaves behind. */
static void merge(json_t *blocks, json_t *latest)
{
    size_t i;
    json_t *block;
    json_array_foreach (latest, i, block) {
        size_t at = json_array_size(blocks);
        while (at && !json_equal(json_object_get(json_array_get(blocks, at - 1), "hash"),
                                 json_object_get(block, "hash")))
            at--;
        if (at)
            json_array_set(blocks, at - 1, block);
        else
            json_array_append(blocks, block);
    }
}

static void print_blocks(const json_t *blocks, uint64_t unlisted, const char *folder)
{
    struct text_sink sink = status_text_on_output();
    status_text_blocks(&sink, blocks, json_array_size(blocks));
    if (unlisted)
        status_text_line(&sink, TONE_PLAIN, "%" PRIu64 " more are counted, but have no record",
                         unlisted);
    else if (!json_array_size(blocks))
        status_text_line(&sink, TONE_PLAIN, "no block is recorded in %s", folder);
}

/* `status` is the daemon's that uses the folder, or NULL. */
static enum exit_status list_folder(const char *folder, json_t *status, bool as_json)
{
    struct block_list list = {0};
    struct error trouble, error;
    if (!block_files_read(&list, folder, &trouble, &error))
        return command_fail(EXIT_FAILED, "%s; run this as the daemon's user", error.message);
    if (*trouble.message)
        command_fail(EXIT_DONE, "%s", trouble.message);
    json_t *blocks = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(
            blocks, block_record_json(list.blocks[i], found_block_is_waiting(list.blocks[i])));
    merge(blocks, json_object_get(status, "found_blocks"));
    if (as_json)
        command_print_json(json_pack("{si sO sI}", "format", FORMAT, "blocks", blocks, "unlisted",
                                     (json_int_t)list.unlisted));
    else
        print_blocks(blocks, list.unlisted, folder);
    json_decref(blocks);
    block_list_free(&list);
    return EXIT_DONE;
}

static enum exit_status list_blocks(const struct options *options)
{
    const struct config_overrides *named = &options->config;
    enum exit_status result = EXIT_DONE;
    struct config *config = command_load_config(options, false, &result);
    if (!config)
        return result;
    struct error error;
    json_t *status = client_request(named->path ? config->socket : named->socket, REQUEST_STATUS,
                                    NULL, TIMEOUT, &error);
    const char *in_use = status_text_text(status, "state_dir");
    const char *folder = named->path || named->state_dir || !*in_use ? config->state_dir : in_use;
    if (!status && named->socket && !named->path && !named->state_dir)
        result =
            command_fail(EXIT_FAILED, "%s; or name its folder with --state-dir", error.message);
    else
        result = list_folder(folder, strcmp(folder, in_use) == 0 ? status : NULL, options->json);
    json_decref(status);
    config_free(config);
    return result;
}

const struct command command_blocks = {
    .name = "blocks",
    .summary = "list the blocks found, and what became of each",
    .flags = FLAG_CONFIG | FLAG_SOCKET | FLAG_STATE_DIR | FLAG_JSON,
    .run = list_blocks,
};
