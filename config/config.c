#include "config/config.h"

#include "common/file.h"
#include "config/overrides.h"
#include "config/paths.h"
#include "config/reading/keys.h"
#include "config/toml/syntax.h"
#include "config/user_input.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool read_file(struct config *out, const char *path, struct error *error)
{
    size_t size;
    char *text = file_read(path, SYNTAX_MAX_FILE, &size, error);
    if (!text && errno == EACCES && strcmp(path, PATHS_SERVICE_CONFIG) == 0)
        return error_set(error,
                         "%s; use sudo, join the group hashwarp, or name a file of your own "
                         "with --config",
                         error->message);
    if (!text)
        return false;
    bool parsed = config_parse(out, path, text, size, error);
    sodium_memzero(text, size);
    free(text);
    return parsed;
}

static bool may_exist(const char *path)
{
    return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static bool read_default_file(struct config *out, bool required, struct error *error)
{
    char own[CONFIG_PATH_SIZE];
    bool has_home = paths_user_config(own);
    if (has_home && access(own, F_OK) == 0)
        return read_file(out, own, error);
    /* The service's file is closed to other users, who may still run a benchmark. */
    if (required ? may_exist(PATHS_SERVICE_CONFIG) : access(PATHS_SERVICE_CONFIG, R_OK) == 0)
        return read_file(out, PATHS_SERVICE_CONFIG, error);
    if (!required)
        return config_parse(out, "", "", 0, error);
    return error_set(error,
                     "there is no configuration file at %s%s" PATHS_SERVICE_CONFIG
                     "; write one, name one with --config, or use \"hashwarp run --url URL "
                     "--user USER\"",
                     has_home ? own : "", has_home ? " or " : "");
}

static bool read_any_file(struct config *out, const struct config_overrides *overrides,
                          bool required, struct error *error)
{
    if (!overrides->path)
        return overrides_count(overrides, "url") ? config_parse(out, "", "", 0, error)
                                                 : read_default_file(out, required, error);
    char path[CONFIG_PATH_SIZE];
    if (!user_input_trim(path, sizeof path, overrides->path, error) ||
        !paths_resolve(path, "", error))
        return error_set(error, "--config %s", error->message);
    return *path ? read_file(out, path, error) : error_set(error, "--config is empty");
}

static bool check_can_mine(const struct config *config, struct error *error)
{
    if (!config->pool_count)
        return error_set(error, "%s: no pool is set; add a [[pool]] with a url and a user",
                         config->path);
    bool has_weight = false;
    for (size_t i = 0; i < config->pool_count; i++)
        has_weight |= config->pools[i].weight > 0;
    if (config->strategy == STRATEGY_SPLIT && !has_weight)
        return error_set(error,
                         "%s: every pool has weight 0, so \"split\" has nothing to divide; "
                         "give one a weight",
                         config->path);
    return value_fits_socket(config->socket, error) ||
           error_set(error, "the default socket %s; name another with --socket", error->message);
}

enum config_result config_load(struct config *out, const struct config_overrides *overrides,
                               bool need_pools, struct error *error)
{
    for (size_t i = 0; i < overrides->count && !overrides_count(overrides, "url"); i++) {
        if (keys_find(&keys_sections[SECTION_POOL], overrides->settings[i].key)) {
            error_format(error,
                         "%s and the other flags of a pool go with --url; add it, or set %s in the "
                         "file's [[pool]]",
                         overrides->settings[i].flag, overrides->settings[i].key);
            return CONFIG_BAD_FLAG;
        }
    }
    if (!read_any_file(out, overrides, need_pools, error))
        return CONFIG_BAD_FILE;
    if (!overrides_apply(out, overrides, error))
        return CONFIG_BAD_FLAG;
    return !need_pools || check_can_mine(out, error) ? CONFIG_LOADED : CONFIG_BAD_FILE;
}

void config_free(struct config *config)
{
    if (config)
        sodium_memzero(config, sizeof *config);
    free(config);
}

bool config_same_connection(const struct pool_config *a, const struct pool_config *b)
{
    const struct section *pool = &keys_sections[SECTION_POOL];
    /* The readers zero what a value leaves of its field, so equal values have equal bytes. */
    for (const struct key *key = pool->keys; key < pool->keys + pool->key_count; key++)
        if (!key->keeps_connection &&
            memcmp((const char *)a + key->offset, (const char *)b + key->offset, key->size) != 0)
            return false;
    return true;
}

bool config_uses_cookie(const struct pool_config *pool)
{
    return *pool->cookie_file || !*pool->user;
}

bool config_names_gpu(const struct gpu_name *name, const struct gpu_info *gpu)
{
    return *name->uuid ? strcasecmp(name->uuid, gpu->uuid) == 0 : name->index == gpu->index;
}
