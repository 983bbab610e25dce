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

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Writes the value of the variable whose name is at `*cursor`, and steps past its closing brace. */
static bool expand_variable(FILE *out, const char **cursor, struct error *error)
{
    size_t length = strspn(*cursor, NAME_CHARACTERS);
    char name[128];
    if (!length || length >= sizeof name || (*cursor)[length] != '}')
        return error_set(error, "has a \"${\" that is not followed by a variable's name and \"}\"");
    snprintf(name, sizeof name, "%.*s", (int)length, *cursor);
    *cursor += length + 1;
    const char *value = getenv(name);
    /* A variable that was filled from a file, as Kubernetes fills them, often has its line end. */
    size_t size = value ? strlen(value) : 0;
    while (size && strchr("\r\n", value[size - 1]))
        size--;
    if (!size)
        return error_set(error, "uses ${%s}, but that environment variable is %s", name,
                         value ? "empty" : "not set");
    fwrite(value, 1, size, out);
    return true;
}

static bool skip(const char **cursor, const char *word)
{
    bool matches = strncasecmp(*cursor, word, strlen(word)) == 0;
    *cursor += matches ? strlen(word) : 0;
    return matches;
}

char *user_input_expand(const char *text, struct error *error)
{
    char *result = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&result, &size);
    if (!out) {
        error_format(error, "cannot be expanded: out of memory");
        return NULL;
    }
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    bool expanded = true;
    while (expanded && *text) {
        if (skip(&text, "${"))
            expanded = expand_variable(out, &text, error);
        else if (skip(&text, "{hostname}")) /* Pools cut a user name at its dots. */
            fwrite(host, 1, strcspn(host, "."), out);
        else
            fputc(*text++, out);
    }
    fclose(out);
    if (expanded)
        return result;
    free(result);
    return NULL;
}
