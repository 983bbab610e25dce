#include "daemon/chain/template_json.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_DATA = 20 /* digits: a version, two counts and a lock time */
};

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* Returns what follows the list or the object that begins at `at`, or NULL if it has no end. */
static const char *skip_container(const char *at)
{
    size_t depth = 0;
    while ((at = strpbrk(at, "\"[]{}"))) {
        char mark = *at++;
        if (mark == '"') {
            while ((at = strpbrk(at, "\"\\")) && *at == '\\')
                at += at[1] ? 2 : 1;
            if (!at)
                return NULL;
            at++;
        } else if (mark == '[' || mark == '{') {
            depth++;
        } else if (!--depth) {
            return at;
        }
    }
    return NULL;
}

/* Returns the value of the first member before `end` that has this key, in quotes, or NULL. */
static const char *find_member(const char *at, const char *end, const char *key)
{
    while (at < end && (at = memmem(at, (size_t)(end - at), key, strlen(key)))) {
        at = skip_spaces(at + strlen(key));
        if (*at == ':')
            return skip_spaces(at + 1);
    }
    return NULL;
}

/* Parses the text from `start` to `end`, with `true` in place of the value from `cut` to `rest`. */
static json_t *parse_without(const char *start, const char *cut, const char *rest, const char *end)
{
    if ((cut - start) + (end - rest) > TEMPLATE_JSON_MAX_PART)
        return NULL;
    char *text = memory_format("%.*s%s%.*s", (int)(cut - start), start, cut < rest ? "true" : "",
                               (int)(end - rest), rest);
    json_t *value = json_loads(text, 0, NULL);
    free(text);
    return value;
}

json_t *template_json_parse(struct template_json *json)
{
    const char *end = json->text + json->size;
    const char *list = find_member(json->text, end, "\"transactions\"");
    const char *rest = list && *list == '[' ? skip_container(list) : NULL;
    if (!rest)
        return parse_without(json->text, end, end, end);
    json->next = skip_spaces(list + 1);
    json->end = rest - 1;
    return parse_without(json->text, list, rest, end);
}

bool template_json_is_list(const struct template_json *json, const json_t *value)
{
    return json->next ? json_is_true(value) : !value;
}

bool template_json_next(struct template_json *json, struct template_transaction *out)
{
    const char *start = json->next;
    if (start == json->end)
        return false;
    *out = (struct template_transaction){0};
    json->next = json->end;
    const char *end = *start == '{' ? skip_container(start) : NULL;
    if (!end)
        return true;
    const char *after = skip_spaces(end);
    if (*after == ',')
        json->next = skip_spaces(after + 1);
    else if (after != json->end)
        return true;

    const char *data = find_member(start, end, "\"data\"");
    size_t digits = data && *data == '"' ? strspn(data + 1, "0123456789abcdefABCDEF") : 0;
    if (digits < SHORTEST_DATA || data[1 + digits] != '"')
        return true;
    out->fields = parse_without(start, data, data + digits + 2, end);
    out->data = data + 1;
    out->digits = json_is_true(json_object_get(out->fields, "data")) ? digits : 0;
    return true;
}
