#include "config/reading/keys.h"

#include "common/memory.h"

#include <string.h>

#define FIELD(type, field) .offset = offsetof(type, field), .size = sizeof((type *)0)->field
#define CONFIG(field) FIELD(struct config, field)
#define GPU(field) FIELD(struct gpu_config, field)
#define POOL(field) FIELD(struct pool_config, field)
#define NOTIFY(field) FIELD(struct notify_config, field)
#define RANGE(from, to) .least = (from), .most = (to)

enum {
    DAY = 86400,
    MAX_TEMPERATURE = 120,
    FOR_STRATUM = FOR_STRATUM1 | FOR_STRATUM2,
};

const char *const config_log_levels[] = {"error", "warning", "info", "debug", NULL};
static const char *const strategies[] = {"failover", "split", NULL};
static const char *const channels[] = {"extended", "standard", NULL};
static const char *const notify_formats[] = {"json",     "text",   "discord", "slack",
                                             "telegram", "gotify", NULL};
static const char *const notify_topics[] = {"block",      "device", "pool",
                                            "best_share", "daemon", NULL};

static const struct key daemon_keys[] = {
    {"socket", value_socket, CONFIG(socket)},
    {"state_dir", value_path, CONFIG(state_dir)},
    {"share_log", value_path, CONFIG(share_log), .elsewhere = "sharelog"},
    {"log_level", value_word, CONFIG(log_level), .words = config_log_levels},
    {"summary_interval", value_real, CONFIG(summary_interval), RANGE(0, DAY)},
};

static const struct key mining_keys[] = {
    {"gpus", value_gpus, CONFIG(gpus), .elsewhere = "devices"},
    {"cpu_threads", value_whole, CONFIG(cpu_threads), RANGE(0, CONFIG_MAX_CPU_THREADS),
     .elsewhere = "threads"},
    {"hours", value_hours, CONFIG(hours), .elsewhere = "schedule"},
    {"strategy", value_word, CONFIG(strategy), .words = strategies},
    {"job_timeout", value_real, CONFIG(job_timeout), RANGE(0.05, DAY), .elsewhere = "timeout"},
    {"failback_delay", value_real, CONFIG(failback_delay), RANGE(0, DAY)},
    {"electricity_price", value_number, CONFIG(electricity_price), RANGE(0, 1e9)},
    {"duty", value_whole, CONFIG(limits.duty), RANGE(1, 100), .elsewhere = "intensity"},
    {"max_temperature", value_whole, CONFIG(limits.max_temperature), RANGE(0, MAX_TEMPERATURE),
     .elsewhere = "max_temp"},
    {"resume_temperature", value_whole, CONFIG(limits.resume_temperature),
     RANGE(0, MAX_TEMPERATURE), .elsewhere = "resume_temp"},
};

static const struct key monitoring_keys[] = {
    {"metrics", value_listen_address, CONFIG(metrics), .elsewhere = "prometheus"},
    {"cgminer_api", value_listen_address, CONFIG(cgminer_api), .elsewhere = "api"},
    {"web", value_listen_address, CONFIG(web), .elsewhere = "http"},
    {"web_hosts", value_host_names, CONFIG(web_hosts), .elsewhere = "allowed_hosts"},
};

static const struct key gpu_keys[] = {
    {"id", value_gpu, GPU(name), .elsewhere = "index"},
    {"duty", value_whole, GPU(limits.duty), RANGE(1, 100), .elsewhere = "intensity"},
    {"max_temperature", value_whole, GPU(limits.max_temperature), RANGE(0, MAX_TEMPERATURE),
     .elsewhere = "max_temp"},
    {"resume_temperature", value_whole, GPU(limits.resume_temperature), RANGE(0, MAX_TEMPERATURE),
     .elsewhere = "resume_temp"},
};

static const struct key pool_keys[] = {
    {"name", value_text, POOL(name), .keeps_connection = true},
    {"url", value_pool_url, POOL(url), .elsewhere = "host"},
    {"user", value_text, POOL(user), .elsewhere = "username"},
    {"password", value_password, POOL(password), .elsewhere = "pass"},
    {"password_file", value_secret_file, POOL(password)},
    {"weight", value_whole, POOL(weight), RANGE(0, 1000000), .keeps_connection = true,
     .elsewhere = "quota"},
    {"proxy", value_proxy, POOL(proxy)},
    {"ca_file", value_path, POOL(ca_file), .only_for = FOR_TLS},
    {"fingerprint", value_fingerprint, POOL(fingerprint), .only_for = FOR_TLS},
    {"suggest_difficulty", value_suggestion, POOL(suggestion), RANGE(1e-12, 1e18),
     .only_for = FOR_STRATUM1, .elsewhere = "difficulty"},
    {"version_rolling", value_choice, POOL(version_rolling), .elsewhere = "asicboost"},
    {"extranonce_subscribe", value_boolean, POOL(extranonce_subscribe), .only_for = FOR_STRATUM1,
     .elsewhere = "xnsub"},
    {"allow_redirect", value_boolean, POOL(allow_redirect), .only_for = FOR_STRATUM},
    {"solo", value_choice, POOL(solo), .only_for = FOR_STRATUM},
    {"payout_address", value_text, POOL(payout_address), .elsewhere = "address"},
    {"cookie_file", value_path, POOL(cookie_file), .only_for = FOR_NODE, .elsewhere = "cookie"},
    {"coinbase_tag", value_text, POOL(coinbase_tag), .only_for = FOR_NODE},
    {"chain", value_name, POOL(chain), .only_for = FOR_NODE, .elsewhere = "coin"},
    {"block_interval", value_real, POOL(block_interval), RANGE(0, DAY), .only_for = FOR_NODE},
    {"max_difficulty", value_number, POOL(max_difficulty), RANGE(0, 1e15), .only_for = FOR_NODE},
    {"wallet", value_text, POOL(wallet), .only_for = FOR_NODE},
    {"channel", value_word, POOL(channel), .words = channels, .only_for = FOR_STRATUM2},
    {"authenticate", value_boolean, POOL(authenticate), .only_for = FOR_STRATUM2},
};

static const struct key notify_keys[] = {
    {"url", value_text, NOTIFY(url), .elsewhere = "webhook"},
    {"url_file", value_secret_file, NOTIFY(url)},
    {"format", value_word, NOTIFY(format), .words = notify_formats},
    {"events", value_word_set, NOTIFY(events), .words = notify_topics},
    {"proxy", value_proxy, NOTIFY(proxy)},
};

const struct section keys_sections[SECTION_COUNT] = {
    [SECTION_DAEMON] = {"daemon", "[daemon]", daemon_keys, COUNT_OF(daemon_keys)},
    [SECTION_MINING] = {"mining", "[mining]", mining_keys, COUNT_OF(mining_keys)},
    [SECTION_MONITORING] = {"monitoring", "[monitoring]", monitoring_keys,
                            COUNT_OF(monitoring_keys)},
    [SECTION_GPU] = {"gpu", "[[gpu]]", gpu_keys, COUNT_OF(gpu_keys)},
    [SECTION_POOL] = {"pool", "[[pool]]", pool_keys, COUNT_OF(pool_keys)},
    [SECTION_NOTIFY] = {"notify", "[[notify]]", notify_keys, COUNT_OF(notify_keys)},
};

const struct key *keys_find(const struct section *section, const char *name)
{
    for (size_t i = 0; i < section->key_count; i++)
        if (strcmp(name, section->keys[i].name) == 0)
            return &section->keys[i];
    return NULL;
}
