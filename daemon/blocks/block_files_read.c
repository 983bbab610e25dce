#include "daemon/blocks/block_files.h"

#include "common/file.h"
#include "common/memory.h"
#include "daemon/blocks/totals/lifetime.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    /* Bytes. A block's file is no larger than the reply that its template came in. */
    MAX_FILE_SIZE = 128 * 1024 * 1024,
    TIME_DIGITS = 10, /* with which the name of a block's file begins */
    MAX_TIPS = 256,   /* eight times the pools that one configuration may have */
};

struct reading {
    struct block_list *list;
    void *by_hash; /* a tree of tsearch's */
    struct error *trouble;

    /* For each node, the block of the latest line that has confirmations. */
    struct tip {
        const struct found_block *block;
        int64_t height; /* of the node's tip, by that line */
    } tips[MAX_TIPS];
    size_t tip_count;
};

static int compare_hashes(const void *a, const void *b)
{
    const struct found_block *first = a, *second = b;
    return memcmp(first->share.hash, second->share.hash, HASH_SIZE);
}

static struct found_block *find(const struct reading *reading, const struct found_block *wanted)
{
    struct found_block *const *entry = tfind(wanted, &reading->by_hash, compare_hashes);
    return entry ? *entry : NULL;
}

/* Takes the record's data. */
static struct found_block *add(struct reading *reading, const struct block_record *record)
{
    struct found_block *block = memory_copy(&record->block, sizeof *block);
    block_list_add(reading->list, block);
    tsearch(block, &reading->by_hash, compare_hashes);
    return block;
}

static struct tip *find_tip(struct reading *reading, const struct found_block *block)
{
    for (struct tip *tip = reading->tips; tip < reading->tips + reading->tip_count; tip++)
        if (found_block_shares_tip(tip->block, block))
            return tip;
    return NULL;
}

static void note_tip(struct reading *reading, const struct found_block *block)
{
    struct tip *tip = find_tip(reading, block);
    if (!tip && reading->tip_count < MAX_TIPS)
        tip = &reading->tips[reading->tip_count++];
    if (tip)
        *tip = (struct tip){block, (int64_t)block->height + block->confirmations - 1};
}

/* A new tip costs one line, for the highest block. The confirmations of the rest follow from it. */
static void derive_confirmations(struct reading *reading)
{
    for (size_t i = 0; i < reading->list->count; i++) {
        struct found_block *block = reading->list->blocks[i];
        const struct tip *tip = block->state == BLOCK_ACCEPTED ? find_tip(reading, block) : NULL;
        if (tip && block->confirmations && block->height && tip->height >= block->height)
            block->confirmations = (uint32_t)(tip->height - block->height + 1);
    }
}

static void take_state(struct reading *reading, struct found_block *block,
                       const struct found_block *news)
{
    /* A process that starts beside the block's own cannot know that a verdict is on its way. */
    if (block_state_lacks_verdict(news->state) && !block_state_lacks_verdict(block->state))
        return;
    block_list_set_state(reading->list, block, news->state, news->reason, news->changed);
    block->identity = news->identity;
    block->height = news->height;
    block->confirmations = news->confirmations;
    if (block->confirmations && block->height)
        note_tip(reading, block);
}

/* Joins a line or a file to its block's record. Returns that, or NULL if there is none. */
static struct found_block *take_record(struct reading *reading, struct block_record *record)
{
    struct found_block *block = find(reading, &record->block);
    if (!block)
        return record->has_header ? add(reading, record) : NULL;
    if (record->has_state)
        take_state(reading, block, &record->block);
    if (record->block.data) {
        free(block->data);
        block->data = record->block.data;
    }
    return block;
}

static void read_line(struct reading *reading, const char *path, bool tells_state, const char *line,
                      size_t size)
{
    struct block_record record;
    struct error error;
    if (!block_record_read(&record, line, size, &error)) {
        error_format(reading->trouble, "passing over a line of %s: %s", path, error.message);
        return;
    }
    if (record.unlisted) {
        reading->list->unlisted = record.unlisted;
        return;
    }
    size_t count = reading->list->count;
    struct found_block *block = take_record(reading, &record);
    if (block && tells_state && reading->list->count > count)
        block->unsaved |= BLOCK_PART_LINE;
    if (block && record.block.data) {
        block->is_data_saved = true;
        block->unsaved |= BLOCK_PART_FILE;
    }
}

/* A file that is not there is an empty one. */
static bool read_lines(struct reading *reading, const char *state_dir, const char *name,
                       struct error *error)
{
    char *path = memory_format("%s/%s", state_dir, name), *line = NULL;
    FILE *file = file_open_to_read(path, error);
    size_t capacity = 0;
    /* A last line without its end is still being written. */
    for (ssize_t size; file && (size = getline(&line, &capacity, file)) > 0;)
        if (size > 1 && line[size - 1] == '\n')
            read_line(reading, path, strcmp(name, BLOCK_STATE_LINES) == 0, line, (size_t)size);
    bool is_read = file ? !ferror(file) : errno == ENOENT || errno == ENOTDIR;
    if (file && !is_read)
        error_format(error, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    free(line);
    free(path);
    return is_read;
}

bool block_files_read_one(struct block_record *out, const char *path, struct error *error)
{
    size_t size;
    char *text = file_read(path, MAX_FILE_SIZE, &size, error);
    bool is_read = text && block_record_read(out, text, size, error) &&
                   (out->block.data || error_set(error, "it is corrupt"));
    free(text);
    return is_read;
}

/* The state that the ending of a file's name tells, or BLOCK_STATES if it is no block's. */
static enum block_state state_by_ending(const char *name)
{
    const char *dot = strrchr(name, '.'), *ending = dot ? dot + 1 : "";
    return strcmp(ending, "json") == 0                             ? BLOCK_FOUND
           : strcmp(ending, block_state_name(BLOCK_REJECTED)) == 0 ? BLOCK_REJECTED
           : strcmp(ending, block_state_name(BLOCK_STALE)) == 0    ? BLOCK_STALE
                                                                   : BLOCK_STATES;
}

/* A refused block that the lines know need not be read, and there may be many. */
static bool has_verdict_in_lines(const struct reading *reading, const char *name)
{
    struct found_block wanted;
    char hash[HEX_SIZE(HASH_SIZE)];
    if (strlen(name) <= TIME_DIGITS + sizeof hash)
        return false;
    snprintf(hash, sizeof hash, "%.64s", name + TIME_DIGITS + 1);
    const struct found_block *block =
        hex_decode_hash(wanted.share.hash, hash) ? find(reading, &wanted) : NULL;
    return block && !block_state_lacks_verdict(block->state);
}

static void read_file(struct reading *reading, const char *folder, const char *name)
{
    enum block_state state = state_by_ending(name);
    if (state == BLOCK_STATES || (state != BLOCK_FOUND && has_verdict_in_lines(reading, name)))
        return;
    char *path = memory_format("%s/%s", folder, name);
    struct block_record record;
    struct error error;
    if (block_files_read_one(&record, path, &error)) {
        size_t count = reading->list->count;
        record.block.state = state;
        record.has_state = state != BLOCK_FOUND;
        struct found_block *block = take_record(reading, &record);
        block->is_data_saved = true;
        block->unsaved &= ~(unsigned)BLOCK_PART_FILE;
        if (reading->list->count > count)
            block->unsaved |= BLOCK_PART_LINE;
        if (record.has_state)
            block->unsaved |= BLOCK_PART_STATE_LINE;
        else if (!found_block_is_waiting(block))
            block->unsaved |= BLOCK_PART_FILE; /* its name does not tell its verdict yet */
    } else {
        error_format(reading->trouble, "leaving the stored block %s alone: %s", path,
                     error.message);
    }
    free(path);
}

static void read_folder(struct reading *reading, const char *state_dir)
{
    char *folder = memory_format("%s/" BLOCK_FOLDER, state_dir);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
        error_format(reading->trouble, "cannot read %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        read_file(reading, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(folder);
}

/* Until the first state is written, the total in the file of totals may count blocks that have no
 * line, since the first release kept the two apart. */
static uint64_t count_unlisted(const struct block_list *list, const char *state_dir)
{
    char *states = memory_format("%s/" BLOCK_STATE_LINES, state_dir);
    char *totals = memory_format("%s/" LIFETIME_FILE, state_dir);
    struct lifetime lifetime = {0};
    struct error unused;
    struct stat status;
    size_t size;
    bool has_states = stat(states, &status) == 0 && status.st_size;
    char *text = has_states ? NULL : file_read(totals, LIFETIME_MAX_SIZE, &size, &unused);
    if (text)
        lifetime_decode(&lifetime, text, size, &unused);
    free(text);
    free(totals);
    free(states);
    uint64_t listed = block_list_good(list);
    return lifetime.blocks > listed ? lifetime.blocks - listed : 0;
}

static int compare_times(const void *a, const void *b)
{
    const struct found_block *first = *(void *const *)a, *second = *(void *const *)b;
    return first->time != second->time
               ? (first->time > second->time) - (first->time < second->time)
               : (first->height > second->height) - (first->height < second->height);
}

static void leave_alone(void *block)
{
    (void)block;
}

bool block_files_read(struct block_list *out, const char *state_dir, struct error *trouble,
                      struct error *error)
{
    struct reading reading = {.list = out, .trouble = trouble};
    *trouble->message = '\0';
    bool is_read = read_lines(&reading, state_dir, BLOCK_LINES, error) &&
                   read_lines(&reading, state_dir, BLOCK_STATE_LINES, error);
    if (is_read) {
        read_folder(&reading, state_dir);
        derive_confirmations(&reading);
        uint64_t unlisted = count_unlisted(out, state_dir);
        out->unlisted += unlisted;
        out->is_unlisted_new = unlisted;
    }
    tdestroy(reading.by_hash, leave_alone);
    if (!is_read)
        block_list_free(out);
    else if (out->count)
        qsort(out->blocks, out->count, sizeof(void *), compare_times);
    return is_read;
}
