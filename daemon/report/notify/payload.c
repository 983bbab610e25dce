#include "daemon/report/notify/payload.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    DISCORD_SUPPRESS_EMBEDS = 1 << 2,
    /* The middle of the scale. At the default of 0, Gotify's phone app does not alert. */
    GOTIFY_PRIORITY = 5,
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

/* Slack's markup and Telegram's HTML both want entities in the place of &, < and >. */
static json_t *escaped(const char *before, const char *lines, const char *after)
{
    static const char *const entities[256] = {['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"};
    char text[sizeof "&amp;" * MAX_LINES_SIZE] = "", *end = text;
    for (; *lines; lines++) {
        const char *entity = entities[(unsigned char)*lines];
        end = stpcpy(end, entity ? entity : (char[]){*lines, 0});
    }
    return json_pack("s++", before, text, after);
}

static char *as_slack(const char *lines)
{
    return dump(json_pack("{s:o, s:b, s:b, s:b}", "text", escaped("", lines, ""), "mrkdwn", false,
                          "unfurl_links", false, "unfurl_media", false));
}

/* In plain text, Telegram would turn a pool's words into links and commands. The chat's id is in
 * the URL's query. */
static char *as_telegram(const char *lines)
{
    return dump(json_pack("{s:o, s:s, s:{s:b}}", "text", escaped("<pre>", lines, "</pre>"),
                          "parse_mode", "HTML", "link_preview_options", "is_disabled", true));
}

/* Gotify shows a message as plain text, under the name of the application whose token is in the
 * URL. */
static char *as_gotify(const char *lines)
{
    return dump(json_pack("{s:s, s:i}", "message", lines, "priority", GOTIFY_PRIORITY));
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
    /* Telegram takes 4,096 characters, which are 32 KiB at most with their escapes. It allows 20
     * messages a minute in a group, and this spacing keeps to that even after a burst of three. */
    [NOTIFY_FORMAT_TELEGRAM] = {"application/json", as_telegram, MAX_LINES_SIZE, 3.5, NULL},
    /* Gotify sets no limits. The spacing joins a flood of notices into fewer alerts. */
    [NOTIFY_FORMAT_GOTIFY] = {"application/json", as_gotify, MAX_LINES_SIZE, 1, NULL},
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
