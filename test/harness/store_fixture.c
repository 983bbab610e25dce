#include "test/harness/store_fixture.h"

#include "common/file.h"
#include "common/memory.h"
#include "daemon/base/log.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void settle(struct store_fixture *fixture)
{
    uv_run(&fixture->loop, UV_RUN_DEFAULT);
}

void open_store(struct store_fixture *fixture)
{
    struct error error;
    fixture->store = store_open(&fixture->loop, "state", false, &error);
    assert_non_null(fixture->store);
    settle(fixture);
}

void close_store(struct store_fixture *fixture)
{
    store_close(fixture->store);
    fixture->store = NULL;
    settle(fixture);
}

int enter_folder(void **state)
{
    struct store_fixture *fixture = *state = memory_new(sizeof *fixture);
    snprintf(fixture->folder, sizeof fixture->folder, "/tmp/hashwarp-store-XXXXXX");
    return !mkdtemp(fixture->folder) || chdir(fixture->folder) || mkdir("state", 0700) ||
           uv_loop_init(&fixture->loop);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int remove_tree(const char *path)
{
    return nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int leave_folder(void **state)
{
    struct store_fixture *fixture = *state;
    if (fixture->store)
        close_store(fixture);
    int failed = uv_loop_close(&fixture->loop) || chdir("/") || remove_tree(fixture->folder);
    free(fixture->text);
    free(fixture);
    return failed;
}

const char *contents(struct store_fixture *fixture, const char *path)
{
    size_t size;
    struct error error;
    free(fixture->text);
    fixture->text = file_read(path, SIZE_MAX, &size, &error);
    assert_non_null(fixture->text);
    return fixture->text;
}

size_t lines_in(struct store_fixture *fixture, const char *path)
{
    size_t count = 0;
    for (const char *line = contents(fixture, path); *line; count++) {
        assert_memory_equal(line, "{\"format\":1,", 12);
        line = strchr(line, '\n');
        assert_non_null(line);
        assert_int_equal(line++ [-1], '}');
    }
    return count;
}

void put(const char *path, const char *text)
{
    struct error error;
    assert_true(file_replace(path, text, strlen(text), &error));
}

const char *last_logged(void)
{
    static struct log_event events[LOG_RECENT];
    return events[log_recent(events) - 1].text;
}

void limit_files(rlim_t size)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

void add_share(struct store_fixture *fixture, enum verdict verdict, bool is_block)
{
    struct share share = {.hash = {[26] = 0xff, 0xff}, .difficulty = 0.5, .is_block = is_block};
    store_add_share(fixture->store, "main", &share, verdict, NULL);
}

void log_shares(struct store_fixture *fixture, unsigned count)
{
    while (count--)
        add_share(fixture, VERDICT_ACCEPTED, false);
    settle(fixture);
}

void pass_time(struct store_fixture *fixture, double seconds)
{
    store_add_progress(fixture->store, seconds, 0);
    settle(fixture);
}
