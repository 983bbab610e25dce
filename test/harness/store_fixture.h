/* A store on a real loop, in a scratch folder that is the working folder while a test runs. */
#pragma once

#include "daemon/blocks/totals/store.h"
#include "test/harness/unit.h"

#include <limits.h>
#include <sys/resource.h>

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

struct store_fixture {
    char folder[PATH_MAX];
    uv_loop_t loop;
    struct store *store;
    char *text; /* the file last read */
};

void settle(struct store_fixture *fixture);

void open_store(struct store_fixture *fixture);

void close_store(struct store_fixture *fixture);

int enter_folder(void **state);

int remove_tree(const char *path);

int leave_folder(void **state);

const char *contents(struct store_fixture *fixture, const char *path);

size_t lines_in(struct store_fixture *fixture, const char *path);

void put(const char *path, const char *text);

const char *last_logged(void);

/* Makes writes past `size` fail as on a full disk. */
void limit_files(rlim_t size);

/* Its hash reaches difficulty 1. */
void add_share(struct store_fixture *fixture, enum verdict verdict, bool is_block);

void log_shares(struct store_fixture *fixture, unsigned count);

void pass_time(struct store_fixture *fixture, double seconds);
