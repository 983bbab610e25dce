#include "daemon/service/control/request.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "common/text/units.h"

#include <jansson.h>
#include <string.h>

static const struct form {
    const char *name;
    const char *subject; /* the key of the name that it takes */
    bool needs_subject;
} forms[REQUEST_KINDS] = {
    [REQUEST_STATUS] = {"status", NULL, false},     [REQUEST_PAUSE] = {"pause", "device", false},
    [REQUEST_RESUME] = {"resume", "device", false}, [REQUEST_SWITCH] = {"switch", "pool", true},
    [REQUEST_RELOAD] = {"reload", NULL, false},
};

static bool read_command(struct request *out, const char *name, struct error *error)
{
    if (!name)
        return error_set(error, "a request is an object such as {\"command\":\"status\"}");
    struct text_guess guess = {.word = name};
    for (out->command = 0; out->command < REQUEST_KINDS; out->command++) {
        if (strcmp(name, forms[out->command].name) == 0)
            return true;
        text_guess_offer(&guess, forms[out->command].name);
    }
    if (guess.best)
        return error_set(error, "unknown command \"%s\"; did you mean \"%s\"?", name, guess.best);
    return error_set(
        error, "unknown command \"%.64s\"; try status, pause, resume, switch or reload", name);
}

static bool read_seconds(struct request *out, const json_t *value, struct error *error)
{
    out->seconds = json_number_value(value);
    return json_is_null(value) || (out->seconds > 0 && out->seconds <= UNITS_MAX_DURATION) ||
           error_set(error, "\"seconds\" must be a number above 0, and at most %d",
                     UNITS_MAX_DURATION);
}

static bool read_keys(struct request *out, json_t *request, struct error *error)
{
    const struct form *form = &forms[out->command];
    const char *key;
    json_t *value;
    json_object_foreach (request, key, value) {
        if (strcmp(key, "command") == 0)
            continue;
        if (out->command == REQUEST_PAUSE && strcmp(key, "seconds") == 0) {
            if (!read_seconds(out, value, error))
                return false;
            continue;
        }
        if (!form->subject || strcmp(key, form->subject) != 0)
            return error_set(error, "%s takes no key \"%.64s\"", form->name, key);
        if (json_is_null(value))
            continue;
        size_t length = json_string_length(value);
        if (length == 0 || length >= sizeof out->subject)
            return error_set(error, "\"%s\" must be a name, as a string of 1 to %zu bytes", key,
                             sizeof out->subject - 1);
        memcpy(out->subject, json_string_value(value), length);
    }
    if (form->needs_subject && !*out->subject)
        return error_set(error, "%s needs the key \"%s\"", form->name, form->subject);
    return true;
}

bool request_parse(struct request *out, const char *bytes, size_t size, struct error *error)
{
    *out = (struct request){0};
    json_error_t problem;
    json_t *request = json_loadb(bytes, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (!request)
        return error_set(error, "the request is not JSON: %s, at byte %d", problem.text,
                         problem.position);
    bool valid = read_command(out, json_string_value(json_object_get(request, "command")), error) &&
                 read_keys(out, request, error);
    json_decref(request);
    return valid;
}

char *request_write(enum request_kind command, const char *subject, double seconds,
                    struct error *error)
{
    const struct form *form = &forms[command];
    json_t *request = json_pack("{ss}", "command", form->name);
    if (seconds > 0)
        json_object_set_new(request, "seconds", json_real(seconds));
    char *line = NULL;
    if (subject && json_object_set_new(request, form->subject, json_string(subject)) != 0) {
        error_format(error, "the %s's name is not UTF-8", form->subject);
    } else {
        size_t size = json_dumpb(request, NULL, 0, JSON_COMPACT);
        line = memory_new(size + sizeof "\n");
        line[json_dumpb(request, line, size, JSON_COMPACT)] = '\n';
    }
    json_decref(request);
    return line;
}
