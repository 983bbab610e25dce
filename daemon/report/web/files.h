/* The files of page/, which embed.cmake builds into the binary. */
#pragma once

#include <stddef.h>

struct web_file {
    const char *path; /* such as "/index.html" */
    const char *content_type;
    const char *bytes;
    size_t size;
};

/* The table ends with a row whose path is NULL. */
extern const struct web_file web_files[];
