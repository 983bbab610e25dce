#include "config/paths.h"

#include "config/user_input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* As the XDG specification asks, a variable that is not an absolute path counts as unset. */
static bool under(char out[CONFIG_PATH_SIZE], const char *variable, const char *rest)
{
    const char *folder = getenv(variable);
    return folder && folder[0] == '/' &&
           snprintf(out, CONFIG_PATH_SIZE, "%s%s", folder, rest) < CONFIG_PATH_SIZE;
}

/* systemd's variables also reach a shell that some other service started. */
static bool under_own_unit(char out[CONFIG_PATH_SIZE], const char *variable, const char *rest)
{
    const char *folder = getenv(variable);
    return folder && strstr(folder, "/hashwarp") && !strchr(folder, ':') &&
           under(out, variable, rest);
}

static bool acts_for_service(void)
{
    struct stat state;
    return geteuid() == 0 || (stat(PATHS_SERVICE_STATE, &state) == 0 && state.st_uid == geteuid());
}

static bool under_user_state(char out[CONFIG_PATH_SIZE], const char *rest)
{
    char in_xdg[64], in_home[64];
    snprintf(in_xdg, sizeof in_xdg, "/hashwarp%s", rest);
    snprintf(in_home, sizeof in_home, "/.local/state/hashwarp%s", rest);
    return under(out, "XDG_STATE_HOME", in_xdg) ||
           (!acts_for_service() && under(out, "HOME", in_home));
}

void paths_default_socket(char out[CONFIG_PATH_SIZE])
{
    if (!under_own_unit(out, "RUNTIME_DIRECTORY", "/control.sock") &&
        !under(out, "XDG_RUNTIME_DIR", "/hashwarp/control.sock") &&
        !under_user_state(out, "/control.sock"))
        snprintf(out, CONFIG_PATH_SIZE, PATHS_SERVICE_SOCKET);
}

void paths_default_state(char out[CONFIG_PATH_SIZE])
{
    if (!under_own_unit(out, "STATE_DIRECTORY", "") && !under_user_state(out, ""))
        snprintf(out, CONFIG_PATH_SIZE, PATHS_SERVICE_STATE);
}

bool paths_user_config(char out[CONFIG_PATH_SIZE])
{
    return under(out, "XDG_CONFIG_HOME", "/hashwarp/hashwarp.toml") ||
           under(out, "HOME", "/.config/hashwarp/hashwarp.toml");
}

bool paths_resolve(char path[CONFIG_PATH_SIZE], const char *file, struct error *error)
{
    if (!path[0] || path[0] == '/')
        return true;
    char full[3 * CONFIG_PATH_SIZE];
    const char *slash = strrchr(file, '/');
    if (strncmp(path, "~/", 2) != 0)
        snprintf(full, sizeof full, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, file, path);
    else if (!under(full, "HOME", path + 1))
        return error_set(error, "starts with ~, but HOME is not set or too long; write it in full");
    return user_input_copy(path, CONFIG_PATH_SIZE, full, error);
}

bool paths_find_credential(char path[CONFIG_PATH_SIZE])
{
    char rest[CONFIG_PATH_SIZE + 1], full[CONFIG_PATH_SIZE];
    snprintf(rest, sizeof rest, "/%s", path);
    if (strchr(path, '/') || !under(full, "CREDENTIALS_DIRECTORY", rest) || access(full, F_OK) != 0)
        return false;
    memcpy(path, full, sizeof full);
    return true;
}
