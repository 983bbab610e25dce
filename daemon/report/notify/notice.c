#include "daemon/report/notify/notice.h"

#include "common/clock.h"
#include "common/text/text.h"
#include "common/text/units.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    NOTICE_FORMAT = 1,
    /* Bytes of a sentence, which leaves room for a summary's words in a struct error. */
    TEXT_SIZE = ERROR_SIZE - 128,
};

static const char *const topic_names[] = {
    [NOTIFY_BLOCK] = "block",           [NOTIFY_DEVICE] = "device", [NOTIFY_POOL] = "pool",
    [NOTIFY_BEST_SHARE] = "best_share", [NOTIFY_DAEMON] = "daemon",
};

static bool is_of_problem(const struct event *event)
{
    return event_types[event->kind].topic == TOPIC_PROBLEM;
}

enum notify_topic notice_topic_of(const struct event *event)
{
    static const enum notify_topic topics[EVENT_KINDS] = {
        [EVENT_BLOCK] = NOTIFY_BLOCK,
        [EVENT_FAILOVER] = NOTIFY_POOL,
        [EVENT_BEST_SHARE] = NOTIFY_BEST_SHARE,
    };
    return is_of_problem(event) ? event->problem.topic : topics[event->kind];
}

static void put_text(json_t *notice, const char *key, const char *text)
{
    char clean[TEXT_SIZE];
    json_object_set_new(notice, key,
                        text && *text ? json_string(text_copy(clean, sizeof clean, text))
                                      : json_null());
}

/* Chat services mention people by "@name" or "<!name>", and several of them take any JSON that has
 * a "text". So in every format, the sentence has look-alikes in the place of those two characters.
 */
static void put_sentence(json_t *notice, const char *host, const char *words)
{
    struct error line;
    error_format(&line, "%s: %s", host, words);
    char text[3 * sizeof line.message] = "", *end = text;
    for (const char *c = line.message; *c; c++)
        end = stpcpy(end, *c == '@' ? "\uff20" : *c == '<' ? "\u2039" : (char[]){*c, 0});
    put_text(notice, "text", text);
}

static json_t *notice_new(const char *topic, const char *kind, enum log_level level,
                          const char *words)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    json_t *notice =
        json_pack("{s:i, s:s, s:s, s:s, s:I}", "format", NOTICE_FORMAT, "event", topic, "kind",
                  kind, "level", config_log_levels[level], "time", (json_int_t)clock_unix());
    put_text(notice, "host", host);
    put_sentence(notice, host, words);
    return notice;
}

static json_t *notice_from_problem(const struct event *event)
{
    bool has_ended = event->kind == EVENT_PROBLEM_ENDED;
    struct error words;
    error_format(&words, has_ended ? "%s" : "%s: %s; %s", event->problem.title, event->reason,
                 event->problem.advice);
    json_t *notice = notice_new(topic_names[event->problem.topic], event->problem.name,
                                has_ended ? LOG_LEVEL_INFO : event->problem.level, words.message);
    put_text(notice, "subject", event->problem.subject);
    put_text(notice, "reason", event->reason);
    put_text(notice, "problem", event->problem.kind);
    put_text(notice, "severity", has_ended ? NULL : event->problem.severity);
    put_text(notice, "advice", has_ended ? NULL : event->problem.advice);
    return notice;
}

json_t *notice_from_event(const struct event *event)
{
    if (is_of_problem(event))
        return notice_from_problem(event);
    json_t *notice = notice_new(topic_names[notice_topic_of(event)], event_types[event->kind].name,
                                event_level(event), event_text(event).message);
    put_text(notice, "subject", event->subject);
    put_text(notice, "reason", event->reason);
    if (event->kind == EVENT_BLOCK) {
        put_text(notice, "state", event->block.state);
        put_text(notice, "pool", event->block.pool);
        put_text(notice, "reward", event->block.reward);
        put_text(notice, "network", event->block.network);
        json_object_set_new(notice, "height",
                            event->block.height ? json_integer((json_int_t)event->block.height)
                                                : json_null());
    } else if (event->kind == EVENT_BEST_SHARE) {
        json_object_set_new(notice, "difficulty", json_real(event->share.difficulty));
    }
    return notice;
}

json_t *notice_for_test(void)
{
    return notice_new("test", "test", LOG_LEVEL_INFO, "this is a test of hashwarp's notifications");
}

void notice_summarize(json_t *notice, unsigned changes, double seconds)
{
    struct error text;
    error_format(&text, "%s (the last of %u changes in %s)", notice_text(notice), changes,
                 units_duration(seconds).text);
    json_object_set_new(notice, "text", json_string(text.message));
    json_object_set_new(notice, "changes", json_integer(changes));
}

const char *notice_text(const json_t *notice)
{
    const json_t *text = json_object_get(notice, "text");
    return json_string_length(text) < ERROR_SIZE ? json_string_value(text) : NULL;
}

bool notice_is_block(const json_t *notice)
{
    const char *topic = json_string_value(json_object_get(notice, "event"));
    return topic && strcmp(topic, topic_names[NOTIFY_BLOCK]) == 0;
}
