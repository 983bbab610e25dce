#include "config/overrides.h"

#include "common/memory.h"
#include "config/reading/parse.h"
#include "config/reading/pool.h"
#include "config/user_input.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TABLE_FLAGS = 32 /* more than any section has keys */
};

struct flag_table {
    struct element element, children[MAX_TABLE_FLAGS];
    const char *flags[MAX_TABLE_FLAGS];
};

struct pool_tables {
    size_t count;
    struct flag_table pools[CONFIG_MAX_POOLS];
};

size_t overrides_count(const struct config_overrides *overrides, const char *key)
{
    size_t count = 0;
    for (size_t i = 0; i < overrides->count; i++)
        count += strcmp(overrides->settings[i].key, key) == 0;
    return count;
}

static const char *find_text(const struct flag_table *table, const char *key)
{
    for (size_t i = 0; i < table->element.count; i++)
        if (strcmp(table->children[i].key, key) == 0)
            return table->children[i].text;
    return NULL;
}

static bool add(struct flag_table *table, const struct config_setting *setting, struct error *error)
{
    if (find_text(table, setting->key))
        return error_set(error, "%s is given twice", setting->flag);
    table->flags[table->element.count] = setting->flag;
    table->children[table->element.count++] =
        (struct element){.kind = ELEMENT_TEXT, .key = setting->key, .text = setting->text};
    return true;
}

static struct table as_table(struct flag_table *table, enum section_id section)
{
    table->element.kind = ELEMENT_TABLE;
    table->element.children = table->children;
    return (struct table){&keys_sections[section], &table->element, "", table->flags};
}

static bool is_for(const struct config_setting *setting, enum section_id section)
{
    return keys_find(&keys_sections[section], setting->key);
}

static bool read_section(struct config *config, const struct config_overrides *overrides,
                         enum section_id section, struct error *error)
{
    struct flag_table flags = {0};
    for (size_t i = 0; i < overrides->count; i++)
        if (is_for(&overrides->settings[i], section) &&
            !add(&flags, &overrides->settings[i], error))
            return false;
    struct table table = as_table(&flags, section);
    return parse_table(config, &table, error);
}

static bool read_places(struct config *config, const struct config_overrides *overrides,
                        struct error *error)
{
    const struct config_setting places[] = {{"--socket", "socket", overrides->socket},
                                            {"--state-dir", "state_dir", overrides->state_dir}};
    struct flag_table flags = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i].text)
            add(&flags, &places[i], error);
    struct table table = as_table(&flags, SECTION_DAEMON);
    return parse_table(config, &table, error) &&
           ((*config->socket && *config->state_dir) ||
            table_fail(&table, *config->socket ? "state_dir" : "socket", error, "is empty"));
}

/* A limit on the command line holds for every GPU, whatever its [[gpu]] table says. */
static void limit_each_gpu(struct config *config, const struct config_overrides *overrides)
{
    for (size_t i = 0; i < config->gpu_count; i++) {
        struct gpu_limits *limits = &config->gpu[i].limits;
        if (overrides_count(overrides, "duty"))
            limits->duty = config->limits.duty;
        if (overrides_count(overrides, "resume_temperature") &&
            config->limits.resume_temperature < limits->max_temperature)
            limits->resume_temperature = config->limits.resume_temperature;
        if (overrides_count(overrides, "max_temperature")) {
            limits->max_temperature = config->limits.max_temperature;
            limits->resume_temperature = config->limits.resume_temperature;
        }
    }
}

/* These keys say where and as whom to log in. They are never passed on from one pool to another,
 * which could send a node's password to a stranger. */
static bool is_log_in(const char *key)
{
    static const char *const keys[] = {"url", "user", "password", "cookie_file", "name"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

static bool is_shared(const struct config_overrides *overrides, const char *key)
{
    return !is_log_in(key) && overrides_count(overrides, key) == 1;
}

/* The next pool begins where a part of the log-in repeats, so a log-in may stand before its URL
 * or after it. */
static bool group_by_pool(struct pool_tables *tables, const struct config_overrides *overrides,
                          struct error *error)
{
    tables->count = 1;
    for (size_t i = 0; i < overrides->count; i++) {
        const struct config_setting *setting = &overrides->settings[i];
        if (!is_for(setting, SECTION_POOL) || is_shared(overrides, setting->key))
            continue;
        if (is_log_in(setting->key) && find_text(&tables->pools[tables->count - 1], setting->key) &&
            tables->count++ == CONFIG_MAX_POOLS)
            return error_set(error, "there are more than %d pools", CONFIG_MAX_POOLS);
        if (!add(&tables->pools[tables->count - 1], setting, error))
            return error_set(error, "%s for one pool", error->message);
    }
    for (size_t i = 0; i < tables->count; i++)
        if (!find_text(&tables->pools[i], "url"))
            return error_set(error,
                             "%s is given twice for one pool; follow each --url with its "
                             "own log-in",
                             tables->pools[i].flags[0]);
    return true;
}

static bool suits(const struct flag_table *pool, unsigned only_for)
{
    struct url url;
    struct error unused;
    char *text = user_input_expand(find_text(pool, "url"), &unused);
    bool is_url = text && url_parse(&url, text, URL_STRATUM1, &unused);
    free(text);
    return is_url && (pool_config_kind(&url) & only_for);
}

/* Returns the kinds of pool that a shared flag is meant for, or 0 if it is meant for all. */
static unsigned meant_for(const struct config_setting *setting)
{
    return strcmp(setting->key, "payout_address") == 0
               ? FOR_NODE
               : keys_find(&keys_sections[SECTION_POOL], setting->key)->only_for;
}

/* A flag that is given once, such as --proxy, holds for each pool that it suits. One that suits
 * none goes to them all, to be accepted or refused there. */
static void share(struct pool_tables *tables, const struct config_setting *setting)
{
    unsigned only_for = meant_for(setting);
    bool suits_any = false;
    for (size_t i = 0; i < tables->count; i++)
        suits_any |= suits(&tables->pools[i], only_for);
    struct error unused;
    for (size_t i = 0; i < tables->count; i++)
        if (!suits_any || suits(&tables->pools[i], only_for))
            add(&tables->pools[i], setting, &unused);
}

static bool add_pools(struct config *config, struct pool_tables *tables,
                      const struct config_overrides *overrides, struct error *error)
{
    if (!group_by_pool(tables, overrides, error))
        return false;
    for (size_t i = 0; i < overrides->count; i++)
        if (is_for(&overrides->settings[i], SECTION_POOL) &&
            is_shared(overrides, overrides->settings[i].key))
            share(tables, &overrides->settings[i]);

    for (size_t i = 0; i < tables->count; i++) {
        struct table table = as_table(&tables->pools[i], SECTION_POOL);
        if (!parse_table(config, &table, error))
            return tables->count > 1 &&
                   error_set(error, "pool %zu of %zu: %s", i + 1, tables->count, error->message);
    }
    pool_config_name_all(config);
    return true;
}

/* Without --url, a pool's flag is shared in the same way among the file's pools. */
static bool amend_pools(struct config *config, const struct config_setting *setting,
                        struct error *error)
{
    struct flag_table flags = {0};
    add(&flags, setting, error);
    struct table table = as_table(&flags, SECTION_POOL);
    unsigned kinds = 0, only_for = meant_for(setting);
    for (size_t i = 0; i < config->pool_count; i++)
        kinds |= pool_config_kind(&config->pools[i].url);
    for (struct pool_config *pool = config->pools; pool < config->pools + config->pool_count;
         pool++)
        if ((!(kinds & only_for) || (pool_config_kind(&pool->url) & only_for)) &&
            !pool_config_read(config, pool, &table, error))
            return error_set(error, "pool %s: %s", pool->name, error->message);
    return true;
}

static bool set_pools(struct config *config, const struct config_overrides *overrides,
                      struct error *error)
{
    if (overrides_count(overrides, "url")) {
        struct pool_tables *tables = memory_new(sizeof *tables);
        bool added = add_pools(config, tables, overrides, error);
        free(tables);
        return added;
    }
    for (size_t i = 0; i < overrides->count; i++)
        if (is_for(&overrides->settings[i], SECTION_POOL) &&
            !amend_pools(config, &overrides->settings[i], error))
            return false;
    return true;
}

/* Returns the setting of `key` that comes after `skipped` others, or NULL. */
static const struct config_setting *find_nth(const struct config_overrides *overrides,
                                             const char *key, size_t skipped)
{
    for (size_t i = 0; i < overrides->count; i++)
        if (strcmp(overrides->settings[i].key, key) == 0 && skipped-- == 0)
            return &overrides->settings[i];
    return NULL;
}

/* One format serves every webhook. Several go with the webhooks in order. */
static bool add_webhooks(struct config *config, const struct config_overrides *overrides,
                         struct error *error)
{
    bool has_one_format = overrides_count(overrides, "notify.format") == 1;
    const struct config_setting *url;
    for (size_t i = 0; (url = find_nth(overrides, "notify.url", i)); i++) {
        const struct config_setting *format =
            find_nth(overrides, "notify.format", has_one_format ? 0 : i);
        struct flag_table flags = {0};
        add(&flags, &(struct config_setting){url->flag, "url", url->text}, error);
        if (format)
            add(&flags, &(struct config_setting){format->flag, "format", format->text}, error);
        struct table table = as_table(&flags, SECTION_NOTIFY);
        if (!parse_table(config, &table, error))
            return false;
    }
    return true;
}

/* cgminer takes the two ends of a range of hours as two flags. */
static bool read_schedule(struct config *config, const struct config_overrides *overrides,
                          struct error *error)
{
    const struct config_setting *start = find_nth(overrides, "hours.start", 0);
    const struct config_setting *stop = find_nth(overrides, "hours.stop", 0);
    if (!start && !stop)
        return true;
    if (!start || !stop || overrides_count(overrides, "hours"))
        return error_set(error, "give both --sched-start and --sched-stop, or else --hours; to "
                                "stop once, use --time-limit");
    char *range = memory_format("%s-%s", start->text, stop->text);
    struct flag_table flags = {0};
    add(&flags, &(struct config_setting){"--sched-start with --sched-stop", "hours", range}, error);
    struct table table = as_table(&flags, SECTION_MINING);
    bool is_read = table_read(&table, config, error);
    free(range);
    return is_read;
}

bool overrides_check(const struct config_overrides *overrides, enum config_use use,
                     struct error *error)
{
    bool has_url = overrides_count(overrides, "url");
    if (overrides->no_file && overrides->path)
        return error_set(error, "--config and --no-config contradict each other; keep one");
    if (overrides->no_file && !has_url && use == CONFIG_FOR_MINING)
        return error_set(error, "with --no-config there is no pool; add --url");
    size_t webhooks = overrides_count(overrides, "notify.url");
    size_t formats = overrides_count(overrides, "notify.format");
    if (formats && formats != webhooks && (formats > 1 || !webhooks))
        return error_set(error, "--notify-format goes with --notify; give it once for all of them, "
                                "or once for each");
    for (size_t i = 0; i < overrides->count && !has_url; i++) {
        const struct config_setting *setting = &overrides->settings[i];
        if (is_for(setting, SECTION_POOL) && !is_shared(overrides, setting->key))
            return error_set(
                error, "%s %s; it can only go with --url, or as %s in the file's [[pool]]",
                setting->flag, is_log_in(setting->key) ? "belongs to one pool" : "is given twice",
                setting->key);
    }
    return true;
}

bool overrides_apply(struct config *config, const struct config_overrides *overrides,
                     struct error *error)
{
    if (!read_places(config, overrides, error) ||
        !read_section(config, overrides, SECTION_DAEMON, error) ||
        !read_section(config, overrides, SECTION_MINING, error) ||
        !read_schedule(config, overrides, error) ||
        !read_section(config, overrides, SECTION_MONITORING, error))
        return false;
    limit_each_gpu(config, overrides);
    return set_pools(config, overrides, error) && add_webhooks(config, overrides, error);
}
