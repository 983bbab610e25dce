/* A real loop, and a scratch folder that is the working folder while a test runs. */
#pragma once

#include "test/harness/unit.h"

#include <limits.h>
#include <sys/resource.h>
#include <uv.h>

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

struct folder_fixture {
    char folder[PATH_MAX];
    uv_loop_t loop;
    char *text; /* the file last read */
};

void settle(struct folder_fixture *fixture);

int enter_folder(void **state);

int leave_folder(void **state);

const char *contents(struct folder_fixture *fixture, const char *path);

void put(const char *path, const char *text);

const char *last_logged(void);

/* Makes writes past `size` fail as on a full disk. */
void limit_files(rlim_t size);
