/* The usual place of a node's cookie: the file in which it leaves a log-in for its own machine. */
#pragma once

#include "config/config.h"

struct cookie_files {
    bool (*exists)(const char *path);
    char *(*read)(const char *path); /* returns a text that the caller frees, or NULL */
};

/* Gives the path of the cookie under `home`, which may be NULL, for the node at `port`. A cookie is
 * a secret, so its own node must use that port: by the `rpcport` in its configuration file, or else
 * by default. It fails if several cookies fit. `chain_name` is the `chain` key, which narrows the
 * search. */
bool cookie_path_find(char out[CONFIG_PATH_SIZE], const char *home, unsigned port,
                      const char *chain_name, const struct cookie_files *files,
                      struct error *error);
