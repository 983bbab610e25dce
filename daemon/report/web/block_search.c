#include "daemon/report/web/block_search.h"

#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "daemon/base/background.h"
#include "daemon/blocks/block_table.h"
#include "daemon/report/json.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_LIMIT = 10,
    MAX_LIMIT = 100,
    /* A search takes milliseconds, so this many wait only for a disk that hangs. */
    MAX_WAITING = 16,
};

struct block_search {
    uv_loop_t *loop;
    struct http_server *server; /* NULL once it is closed */
    char state_dir[CONFIG_PATH_SIZE];
    unsigned waiting;
};

struct query {
    struct block_search *search;
    uint64_t request;
    struct block_filter filter;
    char hash[HEX_SIZE(HASH_SIZE)], after[HEX_SIZE(HASH_SIZE)];
    struct http_reply reply;
    char *text;
};

/* These two leave `out` as it is if the argument is not given. */
static bool read_number(const struct http_request *request, const char *name, unsigned long limit,
                        unsigned long *out, struct error *error)
{
    const char *text = http_argument(request, name);
    return !*text || (text_to_unsigned(out, text, limit) && *out) ||
           error_set(error, "%s must be a whole number from 1 to %lu", name, limit);
}

static bool read_hash(const struct http_request *request, const char *name,
                      char copy[HEX_SIZE(HASH_SIZE)], const char **out, struct error *error)
{
    const char *text = http_argument(request, name);
    uint8_t hash[HASH_SIZE];
    if (!*text)
        return true;
    if (!hex_decode_hash(hash, text))
        return error_set(error, "%s must be a block's hash, which is 64 hexadecimal digits", name);
    *out = hex_encode_hash(copy, hash);
    return true;
}

static bool read_query(struct query *query, const struct http_request *request, struct error *error)
{
    struct block_filter *filter = &query->filter;
    const char *state = http_argument(request, "state");
    filter->states = block_filter_states(state);
    if (*state && !filter->states)
        return error_set(error, "state must be \"lost\" or the name of a block's state");
    unsigned long height = 0, limit = DEFAULT_LIMIT;
    bool is_read = read_number(request, "height", UINT32_MAX, &height, error) &&
                   read_number(request, "limit", MAX_LIMIT, &limit, error) &&
                   read_hash(request, "hash", query->hash, &filter->hash, error) &&
                   read_hash(request, "after", query->after, &filter->after, error);
    filter->height = (uint32_t)height;
    filter->limit = (unsigned)limit + 1; /* the extra one shows whether there are more */
    return is_read;
}

static void run_query(void *context)
{
    struct query *query = context;
    struct database_file file;
    database_file_init(&file, query->search->state_dir, true);
    json_t *blocks =
        database_file_read(&file, false) ? block_table_list(&file, &query->filter) : NULL;
    if (blocks) {
        bool has_more = json_array_remove(blocks, query->filter.limit - 1) == 0;
        json_t *page = json_pack("{si so sb}", "format", STATUS_FORMAT, "blocks", blocks,
                                 "has_more", has_more);
        query->reply = (struct http_reply){MHD_HTTP_OK, "application/json"};
        query->text = json_dumps(page, JSON_COMPACT | JSON_REAL_PRECISION(15));
        json_decref(page);
    } else {
        query->reply = (struct http_reply){MHD_HTTP_SERVICE_UNAVAILABLE, HTTP_PLAIN_TEXT};
        query->text = memory_format("%s\n", file.error.message);
    }
    database_file_close(&file);
}

static void on_query_done(void *context)
{
    struct query *query = context;
    struct block_search *search = query->search;
    search->waiting--;
    if (search->server) {
        http_server_reply(search->server, query->request, query->reply, query->text);
    } else {
        free(query->text);
        block_search_close(search);
    }
    free(query);
}

struct block_search *block_search_open(uv_loop_t *loop, struct http_server *server,
                                       const char *state_dir)
{
    struct block_search *search = memory_new(sizeof *search);
    *search = (struct block_search){.loop = loop, .server = server};
    snprintf(search->state_dir, sizeof search->state_dir, "%s", state_dir);
    return search;
}

struct http_reply block_search_answer(struct block_search *search,
                                      const struct http_request *request, FILE *body)
{
    if (search->waiting >= MAX_WAITING) {
        fputs("too many searches wait for the disk; try again later\n", body);
        return (struct http_reply){MHD_HTTP_SERVICE_UNAVAILABLE, HTTP_PLAIN_TEXT};
    }
    struct query *query = memory_new(sizeof *query);
    *query = (struct query){.search = search, .request = request->number};
    struct error error;
    if (!read_query(query, request, &error)) {
        free(query);
        fprintf(body, "%s\n", error.message);
        return (struct http_reply){MHD_HTTP_BAD_REQUEST, HTTP_PLAIN_TEXT};
    }
    search->waiting++;
    background_run(search->loop, "listing blocks for the page", run_query, on_query_done, query);
    return HTTP_LATER;
}

void block_search_close(struct block_search *search)
{
    search->server = NULL;
    if (!search->waiting)
        free(search);
}
