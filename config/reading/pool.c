#include "config/reading/pool.h"

#include "common/memory.h"
#include "common/text/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    enum pool_kind kind;
    const char *description;
} kinds[] = {
    [URL_STRATUM1] = {FOR_STRATUM1, "a Stratum V1 pool"},
    [URL_STRATUM2] = {FOR_STRATUM2, "a Stratum V2 pool"},
    [URL_NODE] = {FOR_NODE, "a node"},
};

unsigned pool_config_kind(const struct url *url)
{
    return url->protocol == URL_SOCKS5 ? 0 : kinds[url->protocol].kind | (url->tls ? FOR_TLS : 0U);
}

static bool check_keys_apply(const struct pool_config *pool, const struct table *table,
                             struct error *error)
{
    unsigned kind = pool_config_kind(&pool->url);
    for (size_t i = 0; i < table->section->key_count; i++) {
        const struct key *key = &table->section->keys[i];
        if (!key->only_for || (key->only_for & kind) || !table_get(table, key->name))
            continue;
        if (key->only_for == FOR_TLS)
            return table_fail(table, key->name, error,
                              "is for TLS, which this url does not use; write stratum+ssl:// or "
                              "https://, or remove it");
        return table_fail(table, key->name, error, "does not apply to %s; remove it",
                          kinds[pool->url.protocol].description);
    }
    return true;
}

/* Takes a credential from the URL, unless a key has another. */
static bool merge(char field[URL_CREDENTIAL_SIZE], const char from_url[URL_CREDENTIAL_SIZE])
{
    if (!*field)
        memcpy(field, from_url, URL_CREDENTIAL_SIZE);
    return !*from_url || strcmp(field, from_url) == 0;
}

static bool settle_credentials(struct pool_config *pool, const struct table *table,
                               struct error *error)
{
    const char *password_key = table_get(table, "password_file") ? "password_file" : "password";
    if (table_get(table, "password_file") && table_has(table, "password"))
        return table_fail(table, "password_file", error, "and password are both set; keep one");
    if (!merge(pool->user, pool->url.user))
        return table_fail(table, "user", error, "differs from the user in the URL; keep one");
    if (!merge(pool->password, pool->url.password))
        return table_fail(table, password_key, error,
                          "differs from the password in the URL; keep one");
    /* Pools print such names as {worker} for the user to fill in. */
    if (strchr(pool->user, '{'))
        return table_fail(table, table_get(table, "user") ? "user" : "url", error,
                          "has a \"{\"; the only placeholders are {hostname} and ${VARIABLE}");
    if (strstr(pool->cookie_file, "__cookie__:"))
        return table_fail(table, "cookie_file", error,
                          "holds the cookie itself; give its file's path");
    /* Through a proxy, loopback is another machine's, which must never be sent our cookie. */
    bool has_usual_cookie = pool->url.protocol == URL_NODE && url_is_loopback(pool->url.host) &&
                            !*pool->proxy.host && !*pool->password;
    if (*pool->user || *pool->cookie_file || has_usual_cookie)
        return true;
    return table_fail(table, "user", error, "is missing; give %s",
                      pool->url.protocol == URL_NODE
                          ? "the node's RPC user and password, or a cookie_file"
                          : "the account or the address that the pool asks for");
}

/* These are sent in JSON. Flags, variables, URLs and password files can hold any bytes. */
static bool check_encoding(const struct pool_config *pool, const struct table *table,
                           struct error *error)
{
    const char *const texts[][2] = {
        {"user", pool->user},
        {table_get(table, "password_file") ? "password_file" : "password", pool->password},
        {"payout_address", pool->payout_address},
        {"wallet", pool->wallet},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (!text_is_utf8(texts[i][1]))
            return table_fail(table, table_get(table, texts[i][0]) ? texts[i][0] : "url", error,
                              "holds text that is not UTF-8; type or save it as UTF-8");
    return true;
}

static bool name_is_taken(const struct config *config, const struct pool_config *pool)
{
    for (const struct pool_config *other = config->pools;
         other < config->pools + config->pool_count; other++)
        if (other != pool && strcasecmp(other->name, pool->name) == 0)
            return true;
    return false;
}

bool pool_config_add(struct config *config, const struct table *table, struct error *error)
{
    if (config->pool_count == CONFIG_MAX_POOLS) {
        error_format(error, "there are more than %d pools", CONFIG_MAX_POOLS);
        return table_locate(table->file, table->element->value_at, error);
    }
    struct pool_config *pool = &config->pools[config->pool_count++];
    pool->weight = 1;
    pool->authenticate = true;
    return pool_config_read(config, pool, table, error);
}

bool pool_config_read(const struct config *config, struct pool_config *pool,
                      const struct table *table, struct error *error)
{
    if (!table_read(table, pool, error))
        return false;
    if (!*pool->chain)
        snprintf(pool->chain, sizeof pool->chain, "auto");
    if (!*pool->url.host)
        return table_fail(table, "url", error,
                          "is missing; add a line like url = \"stratum+tcp://pool.example:3333\"");
    if (*pool->url.proxy && !value_read_proxy(&pool->proxy, pool->url.proxy, error))
        return table_fail(table, "url", error, "has a proxy that %s", error->message);
    pool->extranonce_subscribe |= pool->url.has_xnsub;
    if (*pool->name && name_is_taken(config, pool))
        return table_fail(table, "name", error, "\"%s\" is already another pool's", pool->name);
    return check_keys_apply(pool, table, error) && settle_credentials(pool, table, error) &&
           check_encoding(pool, table, error);
}

void pool_config_name_all(struct config *config)
{
    for (size_t i = 0; i < config->pool_count; i++) {
        struct pool_config *pool = &config->pools[i];
        if (*pool->name)
            continue;
        snprintf(pool->name, sizeof pool->name, "%.50s:%u", pool->url.host, pool->url.port);
        size_t length = strlen(pool->name);
        for (unsigned copy = 2; name_is_taken(config, pool); copy++)
            snprintf(pool->name + length, sizeof pool->name - length, "-%u", copy);
    }
}
