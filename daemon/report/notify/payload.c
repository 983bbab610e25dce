#include "daemon/report/notify/payload.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    DISCORD_SUPPRESS_EMBEDS = 1 << 2,
    MAX_LINES_SIZE = 4000,
};

static char *dump(json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(value);
    return text;
}

static char *as_text(const char *lines)
{
    return memory_format("%s", lines);
}

/* In a code block, Discord shows Markdown as it is and makes no links. Only a backquote could end
 * the block. The empty "parse" list forbids every mention. */
static char *as_discord(const char *lines)
{
    char text[MAX_LINES_SIZE + 1] = "", *end = text;
    for (; *lines; lines++)
        end = stpcpy(end, *lines == '`' ? "'" : (char[]){*lines, 0});
    return dump(json_pack("{s:s++, s:{s:[]}, s:i}", "content", "```\n", text, "\n```",
                          "allowed_mentions", "parse", "flags", DISCORD_SUPPRESS_EMBEDS));
}

/* Slack gives a meaning to &, < and >, and wants entities in their place. */
static char *as_slack(const char *lines)
{
    static const char *const entities[256] = {['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"};
    char text[sizeof "&amp;" * MAX_LINES_SIZE] = "", *end = text;
    for (; *lines; lines++) {
        const char *entity = entities[(unsigned char)*lines];
        end = stpcpy(end, entity ? entity : (char[]){*lines, 0});
    }
    return dump(json_pack("{s:s, s:b, s:b, s:b}", "text", text, "mrkdwn", false, "unfurl_links",
                          false, "unfurl_media", false));
}

/* Each size, in bytes before escaping, is above that of the longest notice. */
static const struct service {
    const char *content_type;
    char *(*make_body)(const char *lines);
    size_t size;
    double spacing;
    const char *query;
} services[] = {
    /* ntfy makes an attachment of over 4,096 bytes, and allows a request each 5 s in the long run.
     */
    [NOTIFY_FORMAT_TEXT] = {"text/plain; charset=utf-8", as_text, MAX_LINES_SIZE, 5, NULL},
    /* Discord takes 2,000 characters. It publishes no fixed rate, and answers 429 above its own.
     * Without "wait", it reports success even for a message that it did not save. */
    [NOTIFY_FORMAT_DISCORD] = {"application/json", as_discord, 1990, 2, "wait=true"},
    /* Slack takes a message a second, and cuts one at 40,000 characters. */
    [NOTIFY_FORMAT_SLACK] = {"application/json", as_slack, MAX_LINES_SIZE, 1, NULL},
};

struct payload payload_make(enum notify_format format, const json_t *notices)
{
    if (format == NOTIFY_FORMAT_JSON)
        return (struct payload){.content_type = "application/json",
                                .body = dump(json_incref(json_array_get(notices, 0))),
                                .count = 1};
    const struct service *service = &services[format];
    char lines[MAX_LINES_SIZE + 1] = "", *end = lines;
    size_t count = 0;
    for (; count < json_array_size(notices); count++) {
        const char *text = notice_text(json_array_get(notices, count));
        if ((size_t)(end - lines) + 1 + strlen(text) > service->size)
            break;
        end = stpcpy(stpcpy(end, count ? "\n" : ""), text);
    }
    return (struct payload){service->content_type, service->query, service->make_body(lines), count,
                            service->spacing};
}
