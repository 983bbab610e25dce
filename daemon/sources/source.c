#include "daemon/sources/source.h"

#include <math.h>

const struct source_type *source_type_for(const struct url *url)
{
    static const struct source_type *const types[] = {
        [URL_STRATUM1] = &stratum1_source,
        [URL_STRATUM2] = &stratum2_source,
        [URL_NODE] = &node_source,
        [URL_SOCKS5] = NULL,
    };
    return types[url->protocol];
}

bool source_check_pools(const struct config *config, struct error *error)
{
    for (size_t i = 0; i < config->pool_count; i++) {
        const struct pool_config *pool = &config->pools[i];
        const struct source_type *type = source_type_for(&pool->url);
        if (type->check && !type->check(pool, error))
            return error_set(error, "%s%spool %s: %s", config->path, *config->path ? ": " : "",
                             pool->name, error->message);
    }
    return true;
}

void source_notice(const struct source_listener *listener, enum log_level level, const char *format,
                   ...)
{
    char text[2 * ERROR_SIZE];
    FORMAT_ARGUMENTS(text, format);
    listener->notice(listener->context, level, text);
}

void source_end(const struct source_listener *listener, enum failure_cause cause,
                const char *advice, const char *format, ...)
{
    char text[2 * ERROR_SIZE];
    FORMAT_ARGUMENTS(text, format);
    struct failure failure = failure_make(cause, advice, "%s", text);
    listener->ended(listener->context, &failure, "");
}

void source_withhold(const struct source_listener *listener, const struct share *share,
                     enum verdict verdict, const char *reason)
{
    listener->verdict(listener->context, share, verdict, reason, "", NAN);
}
