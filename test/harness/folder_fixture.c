#include "test/harness/folder_fixture.h"

#include "common/file.h"
#include "common/memory.h"
#include "daemon/base/log.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void settle(struct folder_fixture *fixture)
{
    uv_run(&fixture->loop, UV_RUN_DEFAULT);
}

int enter_folder(void **state)
{
    struct folder_fixture *fixture = *state = memory_new(sizeof *fixture);
    snprintf(fixture->folder, sizeof fixture->folder, "/tmp/hashwarp-store-XXXXXX");
    return !mkdtemp(fixture->folder) || chdir(fixture->folder) || mkdir("state", 0700) ||
           uv_loop_init(&fixture->loop);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_tree(const char *path)
{
    return nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int leave_folder(void **state)
{
    struct folder_fixture *fixture = *state;
    int failed = uv_loop_close(&fixture->loop) || chdir("/") || remove_tree(fixture->folder);
    free(fixture->text);
    free(fixture);
    return failed;
}

const char *contents(struct folder_fixture *fixture, const char *path)
{
    size_t size;
    struct error error;
    free(fixture->text);
    fixture->text = file_read(path, SIZE_MAX, &size, &error);
    assert_non_null(fixture->text);
    return fixture->text;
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
