#include "config/config.h"

#include "common/file.h"
#include "config/overrides.h"
#include "config/paths.h"
#include "config/reading/parse.h"
#include "config/toml/syntax.h"
#include "config/user_input.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool read_file(struct config *out, const char *path, unsigned skipped, struct error *error)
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
    bool parsed = parse_file(out, path, text, size, skipped, error);
    sodium_memzero(text, size);
    free(text);
    return parsed;
}

static bool read_named_file(struct config *out, const char *name, unsigned skipped,
                            struct error *error)
{
    char path[CONFIG_PATH_SIZE], *expanded = user_input_expand(name, error);
    bool is_path = expanded && user_input_trim(path, sizeof path, expanded, error) &&
                   paths_resolve(path, "", error);
    free(expanded);
    if (!is_path)
        return error_set(error, "--config %s", error->message);
    return *path ? read_file(out, path, skipped, error) : error_set(error, "--config is empty");
}

static bool may_exist(const char *path)
{
    return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static bool read_default_file(struct config *out, bool required, unsigned skipped,
                              struct error *error)
{
    char own[CONFIG_PATH_SIZE];
    bool has_home = paths_user_config(own);
    if (has_home && access(own, F_OK) == 0)
        return read_file(out, own, skipped, error);
    /* The service's file is closed to other users, who may still run a benchmark. */
    if (required ? may_exist(PATHS_SERVICE_CONFIG) : access(PATHS_SERVICE_CONFIG, R_OK) == 0)
        return read_file(out, PATHS_SERVICE_CONFIG, skipped, error);
    if (!required)
        return parse_file(out, "", "", 0, 0, error);
    return error_set(error,
                     "there is no configuration file at %s%s" PATHS_SERVICE_CONFIG
                     "; write one, name one with --config, or use \"hashwarp run --url URL "
                     "--user USER\"",
                     has_home ? own : "", has_home ? " or " : "");
}

/* The default file may be that of a running daemon. A one-off run therefore leaves out its ports
 * and its socket, and shares its state folder, where "hashwarp blocks" will look. */
static bool borrow_default_file(struct config *out, unsigned skipped, struct error *error)
{
    if (!read_default_file(out, false, skipped | 1U << SECTION_MONITORING, error))
        return error_set(error, "%s (--no-config leaves this file out)", error->message);
    *out->socket = '\0';
    if (*out->path)
        error_format(&out->origin, "using the settings in %s, except its pools, ports and socket",
                     out->path);
    else if (may_exist(PATHS_SERVICE_CONFIG))
        error_format(&out->origin, "this user may not read " PATHS_SERVICE_CONFIG
                                   ", so none of its limits and webhooks apply");
    if (*out->state_dir && access(out->state_dir, W_OK) != 0 && errno != ENOENT) {
        error_format(&out->origin, "%s, and the state folder %s, which this user may not write",
                     out->origin.message, out->state_dir);
        *out->state_dir = '\0';
    }
    return true;
}

/* What the flags replace is not read, so its secrets need not be at hand. */
static bool read_any_file(struct config *out, const struct config_overrides *overrides,
                          enum config_use use, struct error *error)
{
    bool is_one_off = overrides_count(overrides, "url");
    bool skips_webhooks = overrides_count(overrides, "notify.url");
    unsigned skipped = (use == CONFIG_FOR_TOOL || is_one_off ? 1U << SECTION_POOL : 0) |
                       (use == CONFIG_FOR_TOOL || skips_webhooks ? 1U << SECTION_NOTIFY : 0);
    bool read = overrides->no_file ? parse_file(out, "", "", 0, 0, error)
                : overrides->path  ? read_named_file(out, overrides->path, skipped, error)
                : is_one_off       ? borrow_default_file(out, skipped, error)
                             : read_default_file(out, use == CONFIG_FOR_MINING, skipped, error);
    out->is_one_off = is_one_off;
    out->may_number_socket = is_one_off && !overrides->socket && !*out->socket;
    out->may_share_state_dir =
        is_one_off && !overrides->state_dir && !(overrides->path && *out->state_dir);
    return read;
}

static void set_default_places(struct config *config)
{
    if (!*config->socket)
        paths_default_socket(config->socket);
    if (!*config->state_dir)
        paths_default_state(config->state_dir);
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
                               enum config_use use, struct error *error)
{
    if (!overrides_check(overrides, use, error))
        return CONFIG_BAD_FLAG;
    if (!read_any_file(out, overrides, use, error))
        return CONFIG_BAD_FILE;
    set_default_places(out);
    if (!overrides_apply(out, overrides, error))
        return CONFIG_BAD_FLAG;
    for (size_t i = 0; i < out->pool_count; i++)
        parse_offer_proxy(out, &out->pools[i].proxy);
    return use != CONFIG_FOR_MINING || check_can_mine(out, error) ? CONFIG_LOADED : CONFIG_BAD_FILE;
}

bool config_parse(struct config *out, const char *path, const char *text, size_t size,
                  struct error *error)
{
    bool parsed = parse_file(out, path, text, size, 0, error);
    set_default_places(out);
    return parsed;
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
