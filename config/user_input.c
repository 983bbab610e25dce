#include "config/user_input.h"

#include "common/memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The last three come along from web pages: no-break, zero-width, and the byte-order mark. */
static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00a0", "\u200b", "\ufeff"};

static size_t space_at(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

static bool copy(char *out, size_t capacity, const char *text, size_t length, struct error *error)
{
    if (length >= capacity)
        return error_set(error, "is longer than %zu bytes", capacity - 1);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == 0x7f)
            return error_set(error, "holds a line end or a control character; put text with a "
                                    "backslash in single quotes");
    memset(out, 0, capacity);
    memcpy(out, text, length);
    return true;
}

bool user_input_copy(char *out, size_t capacity, const char *text, struct error *error)
{
    return copy(out, capacity, text, strlen(text), error);
}

bool user_input_trim(char *out, size_t capacity, const char *text, struct error *error)
{
    while (space_at(text))
        text += space_at(text);
    size_t length = 0;
    for (size_t at = 0; text[at];) {
        size_t space = space_at(text + at);
        at += space ? space : 1;
        if (!space)
            length = at;
    }
    return copy(out, capacity, text, length, error);
}

/* Writes the value of the placeholder at `*cursor`, and steps over it. */
static bool expand_one(FILE *out, const char **cursor, struct error *error)
{
    bool is_variable = **cursor == '$';
    const char *start = *cursor + (is_variable ? 2 : 1);
    size_t length = strcspn(start, "}");
    char name[128];
    if (!start[length] || length >= sizeof name)
        return error_set(error, "has a \"{\" that is not closed");
    snprintf(name, sizeof name, "%.*s", (int)length, start);
    *cursor = start + length + 1;
    if (is_variable) {
        const char *value = getenv(name);
        if (!value || !*value)
            return error_set(error, "uses ${%s}, but that environment variable is not set", name);
        fputs(value, out);
        return true;
    }
    if (strcasecmp(name, "hostname") != 0)
        return error_set(error, "uses {%s}; the placeholders are {hostname} and ${VARIABLE}", name);
    /* Pools cut a user name at its dots, so the domain is left off. */
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    fwrite(host, 1, strcspn(host, "."), out);
    return true;
}

bool user_input_expand(char *text, size_t capacity, struct error *error)
{
    char *result = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&result, &size);
    if (!out)
        return error_set(error, "cannot be expanded: out of memory");
    bool expanded = true;
    for (const char *cursor = text; expanded && *cursor;) {
        if (cursor[0] == '{' || (cursor[0] == '$' && cursor[1] == '{'))
            expanded = expand_one(out, &cursor, error);
        else
            fputc(*cursor++, out);
    }
    fclose(out);
    expanded = expanded && user_input_trim(text, capacity, result, error);
    free(result);
    return expanded;
}
