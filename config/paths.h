/* Where files are when nobody says: the service's folders under systemd, else the XDG folders.
 * Root and the service's user fall back on the service's folders, not on their homes. */
#pragma once

#include "config/config.h"

#define PATHS_SERVICE_CONFIG "/etc/hashwarp/hashwarp.toml"
#define PATHS_SERVICE_SOCKET "/run/hashwarp/control.sock"
#define PATHS_SERVICE_STATE "/var/lib/hashwarp"

/* Gives the socket of a daemon that this user starts. */
void paths_default_socket(char out[CONFIG_PATH_SIZE]);

/* Gives the state folder of such a daemon. */
void paths_default_state(char out[CONFIG_PATH_SIZE]);

/* Gives this user's own file, which need not exist. It fails if the user has no home. */
bool paths_user_config(char out[CONFIG_PATH_SIZE]);

/* Expands "~/", and takes a relative path from the folder of `file`, if that is
 * not empty. The error reads on from the name of the value. */
bool paths_resolve(char path[CONFIG_PATH_SIZE], const char *file, struct error *error);

/* Moves a relative `path` into the folder of systemd's credentials, if it names one of them, and
 * tells whether it did. */
bool paths_find_credential(char path[CONFIG_PATH_SIZE]);
