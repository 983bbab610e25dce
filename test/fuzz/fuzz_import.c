/* The input is each of an earlier release's files at once. Whatever they hold, the import succeeds,
 * and every block that it counts can be listed. */
#include "test/fuzz/fuzz.h"

#include "common/memory.h"
#include "daemon/blocks/block_table.h"
#include "daemon/blocks/import.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const names[] = {"blocks.jsonl", "block-states.jsonl", "blocks/0-0.json",
                                    "lifetime.json", "notices.json"};

static void check_import(const char *folder)
{
    struct database_file file;
    struct error notice;
    struct tallies tallies = {0};
    if (!import_open_to_read(&file, folder, &notice) || !block_table_tallies(&file, &tallies))
        abort();
    json_t *blocks = block_table_list(&file, &(struct block_filter){.limit = UINT_MAX});
    uint64_t count = 0;
    for (enum block_state state = 0; state < BLOCK_STATES; state++)
        count += tallies.by_state[state];
    if (!blocks || json_array_size(blocks) != count)
        abort();
    json_decref(blocks);
    tallies_free(&tallies);
    database_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[] = "/tmp/hashwarp-fuzz-XXXXXX", *paths[COUNT_OF(names)];
    char *blocks = mkdtemp(folder) ? memory_format("%s/blocks", folder) : NULL;
    if (!blocks || mkdir(blocks, 0700) != 0)
        abort();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        FILE *file = fopen(paths[i] = memory_format("%s/%s", folder, names[i]), "wb");
        if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
            abort();
    }
    check_import(folder);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
    rmdir(blocks);
    rmdir(folder);
    free(blocks);
    return 0;
}
