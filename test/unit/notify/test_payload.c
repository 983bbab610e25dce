#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/report/notify/payload.h"
#include "test/harness/unit.h"

#include <stdlib.h>
#include <string.h>

/* Returns notices with reasons of any length, made of what the services give a meaning to. */
static json_t *hostile_notices(uint64_t *seed)
{
    static const char *const pieces[] = {"@everyone", "<!channel>", "<@U1>",  "```",
                                         "&",         "&&&&&&&&",   "\n",     "\"\\",
                                         "😀",         "\xff",       "[a](b)", "</pre>"};
    json_t *notices = json_array();
    for (uint64_t count = 1 + unit_random(seed) % 12; count--;) {
        char reason[4096] = "", *end = reason;
        for (uint64_t length = unit_random(seed) % (1U << unit_random(seed) % 9); length--;)
            end = stpcpy(end, pieces[unit_random(seed) % COUNT_OF(pieces)]);
        json_t *notice = notice_from_event(&(struct event){.kind = EVENT_PROBLEM,
                                                           .reason = reason,
                                                           .problem = {.topic = NOTIFY_DEVICE,
                                                                       .name = "device_failed",
                                                                       .title = "gpu0 has failed",
                                                                       .advice = "wait"}});
        if (count % 2)
            notice_summarize(notice, 4000000000U, 1e9);
        json_array_append_new(notices, notice);
    }
    return notices;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void test_any_text_keeps_to_each_service_s_limits_and_mentions_no_one(void **state)
{
    (void)state;
    static const struct {
        enum notify_format format;
        const char *key;
        size_t limit, added_lines;
    } services[] = {
        {NOTIFY_FORMAT_JSON, "text", ERROR_SIZE, 0}, {NOTIFY_FORMAT_TEXT, NULL, 4096, 0},
        {NOTIFY_FORMAT_DISCORD, "content", 2000, 2}, {NOTIFY_FORMAT_SLACK, "text", 40000, 0},
        {NOTIFY_FORMAT_TELEGRAM, "text", 32768, 0},  {NOTIFY_FORMAT_GOTIFY, "message", 4096, 0},
    };
    uint64_t seed = 1;
    for (size_t round = 0; round < 800; round++) {
        size_t i = round % COUNT_OF(services);
        json_t *notices = hostile_notices(&seed);
        struct payload payload = payload_make(services[i].format, notices);
        json_t *json = json_loads(payload.body, 0, NULL);
        const char *text = services[i].key
                               ? json_string_value(json_object_get(json, services[i].key))
                               : payload.body;
        assert_true(text && text_is_utf8(text));
        assert_in_range(strlen(text), 1, services[i].limit);
        assert_in_range(payload.count, 1, json_array_size(notices));
        assert_int_equal(occurrences(text, "\n") + 1, payload.count + services[i].added_lines);
        if (services[i].format == NOTIFY_FORMAT_TELEGRAM) {
            char *end = strstr(text, "</pre>");
            assert_memory_equal(text, "<pre>", strlen("<pre>"));
            assert_string_equal(end, "</pre>");
            *end = '\0';
            text += strlen("<pre>");
            assert_in_range(strlen(text) - 4 * occurrences(text, "&amp;") -
                                3 * occurrences(text, "&gt;"),
                            1, 4096);
        }
        assert_null(strpbrk(text, "@<"));
        if (services[i].format == NOTIFY_FORMAT_DISCORD)
            assert_int_equal(occurrences(text, "`"), 6);
        if (services[i].format == NOTIFY_FORMAT_SLACK ||
            services[i].format == NOTIFY_FORMAT_TELEGRAM)
            assert_int_equal(occurrences(text, "&") + occurrences(text, ">"),
                             occurrences(text, "&amp;") + occurrences(text, "&gt;"));
        json_decref(json);
        json_decref(notices);
        free(payload.body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_text_keeps_to_each_service_s_limits_and_mentions_no_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
