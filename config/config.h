/* The validated configuration. Plain data: it may be copied, and owns nothing. An empty string
 * means "not set". It is large, so it lives on the heap. */
#pragma once

#include "common/error.h"
#include "common/worker/message.h"
#include "config/hours.h"
#include "config/url.h"

#include <stddef.h>
#include <stdint.h>

enum {
    CONFIG_MAX_POOLS = 32,
    CONFIG_MAX_SETTINGS = 8 * CONFIG_MAX_POOLS,
    CONFIG_MAX_GPUS = 64,
    CONFIG_MAX_NOTIFY = 8,
    CONFIG_MAX_WEB_HOSTS = 16,
    CONFIG_MAX_CPU_THREADS = 1024,
    CONFIG_NAME_SIZE = 64,
    CONFIG_PATH_SIZE = 1024,
    CONFIG_ADDRESS_SIZE = 128,
    CONFIG_WALLET_SIZE = 256,
    CONFIG_WEBHOOK_SIZE = 2048,
};

enum log_level {
    LOG_LEVEL_ERROR,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_INFO,
    LOG_LEVEL_DEBUG,
};

/* The levels' names, and a NULL after them. */
extern const char *const config_log_levels[];

enum strategy_kind {
    STRATEGY_FAILOVER,
    STRATEGY_SPLIT,
};

/* A switch whose default depends on the pool. */
enum choice {
    CHOICE_AUTO,
    CHOICE_ON,
    CHOICE_OFF,
};

enum channel_kind {
    CHANNEL_EXTENDED,
    CHANNEL_STANDARD,
};

/* One GPU as the user names it: by `uuid` if that is set, else by `index`. */
struct gpu_name {
    unsigned index;
    char uuid[DEVICE_UUID_SIZE];
};

struct gpu_selection {
    bool all;
    size_t count;
    struct gpu_name gpus[CONFIG_MAX_GPUS];
};

/* A [[gpu]] table. What it does not set is filled in from [mining]. */
struct gpu_limits {
    unsigned duty;               /* percent of the time that the card may mine: 1 to 100 */
    unsigned max_temperature;    /* degrees Celsius above which it pauses; 0 for never */
    unsigned resume_temperature; /* at or below which it resumes */
};

struct gpu_config {
    struct gpu_name name;
    struct gpu_limits limits;
};

/* A numeric address to listen on. Off while `port` is 0. */
struct listen_address {
    char host[64];
    uint16_t port;
};

/* Host names in lower case, without ports. */
struct host_names {
    size_t count;
    char names[CONFIG_MAX_WEB_HOSTS][URL_HOST_SIZE];
};

enum notify_format {
    NOTIFY_FORMAT_JSON,
    NOTIFY_FORMAT_TEXT,
    NOTIFY_FORMAT_DISCORD,
    NOTIFY_FORMAT_SLACK,
    NOTIFY_FORMAT_TELEGRAM,
    NOTIFY_FORMAT_GOTIFY,
};

enum notify_topic {
    NOTIFY_BLOCK = 1 << 0,
    NOTIFY_DEVICE = 1 << 1,
    NOTIFY_POOL = 1 << 2,
    NOTIFY_BEST_SHARE = 1 << 3,
    NOTIFY_DAEMON = 1 << 4,
};

/* A [[notify]] table. */
struct notify_config {
    char url[CONFIG_WEBHOOK_SIZE]; /* http or https, from the key or `url_file`; a secret */
    enum notify_format format;
    unsigned events;      /* enum notify_topic values */
    bool is_proxy_chosen; /* by its key, or else as the first that a pool has */
    struct url proxy;     /* none while its host is empty */
};

/* The one certificate to trust. */
struct fingerprint {
    bool is_set;
    uint8_t sha256[32]; /* of the server's certificate in DER */
};

/* The difficulty to ask a Stratum V1 pool for. */
struct suggestion {
    enum choice choice; /* auto: derived from the hash rate; on: `difficulty` */
    double difficulty;
};

/* A [[pool]] table. Each field belongs to a key in reading/keys.c. */
struct pool_config {
    char name[CONFIG_NAME_SIZE]; /* unique; by default from the host and port */
    struct url url;
    char user[URL_CREDENTIAL_SIZE];     /* from the key or the URL */
    char password[URL_CREDENTIAL_SIZE]; /* from the key, `password_file` or the URL */
    unsigned weight;                    /* for "split"; 0 is a reserve */
    struct url proxy;                   /* none while its host is empty */
    char ca_file[CONFIG_PATH_SIZE];
    struct fingerprint fingerprint;
    struct suggestion suggestion;
    enum choice version_rolling; /* auto: with pools, and with nodes on chains known to allow it */
    bool extranonce_subscribe;
    bool allow_redirect; /* follow a pool to another host */
    enum choice solo;    /* whether the coinbase should pay the user directly */
    char payout_address[CONFIG_ADDRESS_SIZE];
    /* Nodes only. */
    char cookie_file[CONFIG_PATH_SIZE]; /* with no user either, it is sought in its usual place */
    char coinbase_tag[65];
    char chain[CONFIG_NAME_SIZE];    /* in lower case: "auto", or a name that the source checks */
    double block_interval;           /* the least seconds between the tip and our next block */
    double max_difficulty;           /* under which the pace keeps a test network; 0 for none */
    char wallet[CONFIG_WALLET_SIZE]; /* the node's wallet that signs signet blocks */
    /* Stratum V2 only. */
    enum channel_kind channel;
    bool authenticate; /* false waives the authority key */
};

struct config {
    char path[CONFIG_PATH_SIZE]; /* the file that this came from, if any */
    struct error
        origin; /* for the log: which of the default file's settings a run with --url has */

    char socket[CONFIG_PATH_SIZE];    /* always set */
    char state_dir[CONFIG_PATH_SIZE]; /* always set */
    /* A one-off run is one whose pools come from --url. It may run beside other runs, unless its
     * command line, or the file that it names, sets the socket or the state folder. */
    bool is_one_off, may_number_socket, may_share_state_dir;
    char share_log[CONFIG_PATH_SIZE];
    enum log_level log_level;
    double summary_interval; /* seconds; 0 for no summary lines */

    struct gpu_selection gpus;
    unsigned cpu_threads;
    struct hours hours;
    enum strategy_kind strategy;
    double job_timeout, failback_delay; /* seconds */
    struct gpu_limits limits;           /* for GPUs without a [[gpu]] table */
    size_t gpu_count;
    struct gpu_config gpu[CONFIG_MAX_GPUS];
    double electricity_price; /* of a kWh, in any currency; 0 if it is not given */

    struct listen_address metrics, cgminer_api, web;
    struct host_names web_hosts; /* further names by which the page may be asked for */

    size_t notify_count;
    struct notify_config notify[CONFIG_MAX_NOTIFY];

    size_t pool_count;
    struct pool_config pools[CONFIG_MAX_POOLS];
};

/* A key of the file, as a flag sets it. */
struct config_setting {
    const char *flag;       /* as it was typed, for messages */
    const char *key, *text; /* a key of [[notify]] is written as "notify.url" */
};

/* What the command line sets. The strings are borrowed, and NULL where it sets nothing. */
struct config_overrides {
    const char *path, *socket, *state_dir;
    bool no_file; /* --no-config */
    size_t count;
    struct config_setting settings[CONFIG_MAX_SETTINGS]; /* in the order typed */
};

enum config_result {
    CONFIG_LOADED,
    CONFIG_BAD_FLAG, /* an override is wrong */
    CONFIG_BAD_FILE,
};

/* What a command needs of the configuration. Sections that it does not need are not read, because
 * their secrets may be in variables or credentials that only the daemon has. */
enum config_use {
    CONFIG_FOR_TOOL,    /* neither pools nor webhooks; there need be no file */
    CONFIG_FOR_MINING,  /* everything, with at least one pool */
    CONFIG_FOR_NOTICES, /* the webhooks, and the pools for their proxy; there need be no pool */
};

/* Finds and reads the file, and applies the overrides. It blocks on the disk, touches no network,
 * and is safe in any thread. */
enum config_result config_load(struct config *out, const struct config_overrides *overrides,
                               enum config_use use, struct error *error);

/* Reads the contents of a file called `path`, as config_load does. It fills in defaults, but needs
 * no pool. `text` has a NUL after its `size` bytes. */
bool config_parse(struct config *out, const char *path, const char *text, size_t size,
                  struct error *error);

/* Wipes the secrets, then frees. NULL is allowed. */
void config_free(struct config *config);

/* Tells whether a connection made with one would also do for the other. Every key counts, unless
 * its row in reading/keys.c has `keeps_connection`. */
bool config_same_connection(const struct pool_config *a, const struct pool_config *b);

/* Tells whether `name` stands for this GPU. */
bool config_names_gpu(const struct gpu_name *name, const struct gpu_info *gpu);

/* Tells whether the pool is a node at which the log-in is a cookie. */
bool config_uses_cookie(const struct pool_config *pool);
