#include "config/reading/parse.h"

#include "config/reading/pool.h"
#include "config/toml/syntax.h"
#include "config/user_input.h"

#include <string.h>
#include <strings.h>

enum {
    /* Degrees Celsius. Cards hold themselves near 83, so one that passes this has a fault. */
    DEFAULT_MAX_TEMPERATURE = 85,
    /* A card cools by this much before it resumes, so that it does not stop again at once. */
    DEFAULT_COOLING = 10,

    /* The rest are seconds. A line a minute shows life without filling a journal. */
    DEFAULT_SUMMARY_INTERVAL = 60,
    /* Pools send a job every 30 to 60 s, so by then at least three have been missed. */
    DEFAULT_JOB_TIMEOUT = 180,
    /* A pool that comes back only to fail again usually does so sooner than this. */
    DEFAULT_FAILBACK_DELAY = 30,
};

static void set_defaults(struct config *config)
{
    memset(config, 0, sizeof *config);
    config->log_level = LOG_LEVEL_INFO;
    config->summary_interval = DEFAULT_SUMMARY_INTERVAL;
    config->gpus.all = true;
    config->job_timeout = DEFAULT_JOB_TIMEOUT;
    config->failback_delay = DEFAULT_FAILBACK_DELAY;
    config->limits = (struct gpu_limits){100, DEFAULT_MAX_TEMPERATURE,
                                         DEFAULT_MAX_TEMPERATURE - DEFAULT_COOLING};
}

static bool settle_limits(struct gpu_limits *limits, const struct table *table, struct error *error)
{
    unsigned most = limits->max_temperature;
    if (table_has(table, "max_temperature") && !table_has(table, "resume_temperature"))
        limits->resume_temperature = most > DEFAULT_COOLING ? most - DEFAULT_COOLING : 0;
    return !most || limits->resume_temperature < most ||
           table_fail(table, "resume_temperature", error,
                      "must be below max_temperature, which is %u", most);
}

static bool read_daemon(struct config *config, const struct table *table, struct error *error)
{
    return table_read(table, config, error);
}

static bool read_mining(struct config *config, const struct table *table, struct error *error)
{
    return table_read(table, config, error) && settle_limits(&config->limits, table, error);
}

static bool read_monitoring(struct config *config, const struct table *table, struct error *error)
{
    if (!table_read(table, config, error))
        return false;
    return !config->metrics.port || config->metrics.port != config->cgminer_api.port ||
           strcmp(config->metrics.host, config->cgminer_api.host) != 0 ||
           table_fail(table, "cgminer_api", error, "has the address of metrics; use another port");
}

static bool add_gpu(struct config *config, const struct table *table, struct error *error)
{
    struct gpu_config gpu = {.limits = config->limits};
    if (!table_read(table, &gpu, error) || !settle_limits(&gpu.limits, table, error))
        return false;
    if (!table_has(table, "id"))
        return table_fail(table, "id", error, "is missing; give the GPU's index or UUID");
    for (size_t i = 0; i < config->gpu_count; i++)
        if (value_same_gpu(&gpu.name, &config->gpu[i].name))
            return table_fail(table, "id", error, "is that of an earlier [[gpu]]; join the two");
    if (config->gpu_count == CONFIG_MAX_GPUS)
        return table_fail(table, "id", error, "is one more than the limit of %d GPUs",
                          CONFIG_MAX_GPUS);
    config->gpu[config->gpu_count++] = gpu;
    return true;
}

static bool is_web_url(const char *text)
{
    const char *rest =
        strncasecmp(text, "https://", strlen("https://")) == 0 ? text + strlen("https://")
        : strncasecmp(text, "http://", strlen("http://")) == 0 ? text + strlen("http://")
                                                               : "";
    return *rest && *rest != '/' && !strchr(rest, ' ');
}

/* The error never quotes the URL, which is a secret. */
static bool add_webhook(struct config *config, const struct table *table, struct error *error)
{
    if (config->notify_count == CONFIG_MAX_NOTIFY) {
        error_format(error, "there are more than %d webhooks", CONFIG_MAX_NOTIFY);
        return table_locate(table->file, table->element->value_at, error);
    }
    struct notify_config given = {.events =
                                      NOTIFY_BLOCK | NOTIFY_DEVICE | NOTIFY_POOL | NOTIFY_DAEMON};
    if (!table_read(table, &given, error))
        return false;
    const char *key = table_get(table, "url_file") ? "url_file" : "url";
    if (table_get(table, "url_file") && table_has(table, "url"))
        return table_fail(table, key, error, "and url are both set; keep one");
    if (!*given.url)
        return table_fail(table, key, error, "is missing; give the webhook's url, or a url_file");

    struct notify_config *notify = &config->notify[config->notify_count++];
    *notify = given;
    notify->is_proxy_chosen = table_get(table, "proxy");
    if (!user_input_trim(notify->url, sizeof notify->url, given.url, error) ||
        !is_web_url(notify->url))
        return table_fail(
            table, key, error,
            "must give a URL that starts with https:// or http://, with no space in it");
    return notify->format != NOTIFY_FORMAT_TELEGRAM ||
           (strcasestr(notify->url, "/sendMessage?") && strstr(notify->url, "chat_id=")) ||
           table_fail(table, key, error,
                      "must name the method and the chat for Telegram, as in "
                      "https://api.telegram.org/botTOKEN/sendMessage?chat_id=CHAT");
}

/* Sections are read in this order, whatever the file's, since [[gpu]] inherits from [mining]. */
static const struct {
    bool (*read)(struct config *config, const struct table *table, struct error *error);
    bool repeats;
} readers[SECTION_COUNT] = {
    [SECTION_DAEMON] = {read_daemon, false},         [SECTION_MINING] = {read_mining, false},
    [SECTION_MONITORING] = {read_monitoring, false}, [SECTION_GPU] = {add_gpu, true},
    [SECTION_POOL] = {pool_config_add, true},        [SECTION_NOTIFY] = {add_webhook, true},
};

bool parse_table(struct config *config, const struct table *table, struct error *error)
{
    return readers[table->section - keys_sections].read(config, table, error);
}

/* Whoever hides their address from a pool does not want a webhook to give it away. */
void parse_offer_proxy(struct config *config, const struct url *proxy)
{
    for (size_t i = 0; *proxy->host && i < config->notify_count; i++) {
        if (!config->notify[i].is_proxy_chosen)
            config->notify[i].proxy = *proxy;
        config->notify[i].is_proxy_chosen = true;
    }
}

/* The file's webhooks keep the proxy of its pools, even in a run that leaves those pools out. */
static bool offer_skipped_proxy(struct config *config, const struct table *table,
                                struct error *error)
{
    const struct element *url = table_get(table, "url");
    bool is_in_url = url && url->text && strchr(url->text, '|');
    const struct element *element = is_in_url ? url : table_get(table, "proxy");
    if (!element)
        return true;
    struct pool_config pool = {0};
    struct table one_key = *table;
    one_key.element = &(struct element){.kind = ELEMENT_TABLE, .count = 1, .children = element};
    if (!table_read(&one_key, &pool, error))
        return false;
    if (*pool.url.proxy && !value_read_proxy(&pool.proxy, pool.url.proxy, error))
        return table_fail(table, "url", error, "has a proxy that %s", error->message);
    parse_offer_proxy(config, &pool.proxy);
    return true;
}

typedef bool table_reader(struct config *config, const struct table *table, struct error *error);

static bool read_section(struct config *config, size_t id, const struct element *element,
                         table_reader *read, struct error *error)
{
    /* One [pool] is as good as one [[pool]]. */
    bool is_list = readers[id].repeats && element->kind == ELEMENT_LIST;
    for (size_t i = 0; i < (is_list ? element->count : 1); i++) {
        struct table table = {&keys_sections[id], is_list ? &element->children[i] : element,
                              config->path, NULL};
        if (!read(config, &table, error))
            return false;
    }
    return true;
}

static bool read_root(struct config *config, const struct element *root, unsigned skipped,
                      struct error *error)
{
    const struct element *sections[SECTION_COUNT] = {0};
    for (size_t i = 0; i < root->count; i++) {
        const struct element *element = &root->children[i];
        size_t id = 0;
        while (id < SECTION_COUNT && strcmp(element->key, keys_sections[id].name) != 0)
            id++;
        if (id == SECTION_COUNT) {
            table_explain_unknown(NULL, element->key, error);
            return table_locate(config->path, element->key_at, error);
        }
        sections[id] = element;
    }
    for (size_t id = 0; id < SECTION_COUNT; id++)
        if (sections[id] && !(skipped & 1U << id) &&
            !read_section(config, id, sections[id], parse_table, error))
            return false;
    return !sections[SECTION_POOL] || !(skipped & 1U << SECTION_POOL) || !config->notify_count ||
           read_section(config, SECTION_POOL, sections[SECTION_POOL], offer_skipped_proxy, error);
}

bool parse_file(struct config *out, const char *path, const char *text, size_t size,
                unsigned skipped, struct error *error)
{
    set_defaults(out);
    if (!user_input_copy(out->path, sizeof out->path, path, error))
        return error_set(error, "the configuration file's path %s", error->message);
    struct position failed_at;
    struct document *document = syntax_parse(text, size, &failed_at, error);
    if (!document)
        return table_locate(path, failed_at, error);
    bool read = read_root(out, document_root(document), skipped, error);
    document_free(document);
    pool_config_name_all(out);
    return read;
}
