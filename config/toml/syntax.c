#include "config/toml/syntax.h"

#include "common/memory.h"

#include <fnmatch.h>
#include <string.h>

/* toml++ spends stack on each part of a dotted key, and nested values let keys span lines. These
 * limits keep it within a thread's stack, and are far above what a real file needs. */
enum {
    MAX_LINE = 8192,
    MAX_DOTS = 4096
};

static bool check_limits(const char *text, size_t size, struct position *at, struct error *error)
{
    size_t dots = 0;
    *at = (struct position){1, 1};
    for (size_t i = 0; i < size; i++) {
        if (at->column > MAX_LINE)
            return error_set(error, "the line is longer than %d bytes", MAX_LINE);
        if (text[i] == '.' && ++dots > MAX_DOTS)
            return error_set(error, "the file has more than %d dots; shorten it", MAX_DOTS);
        at->column++;
        if (text[i] == '\n')
            *at = (struct position){at->line + 1, 1};
    }
    return true;
}

/* Takes out of toml++'s message what it copied from the file, but for a repeated key's name. */
static void remove_quotations(char *message)
{
    if (strstr(message, "cannot redefine"))
        return;
    char *seen = strstr(message, ", saw ");
    if (seen)
        *seen = '\0';
    char *first = strchr(message, '\'');
    char *last = strrchr(message, '\'');
    char *expected = strstr(message, "expected");
    if (first && last > first && !(expected && expected < first)) {
        first[0] = '?';
        memmove(first + 1, last + 1, strlen(last + 1) + 1);
    }
}

/* These are what a web page, a chat or another program commonly leaves on a line that fails. */
static const struct {
    const char *pattern, *cause;
} causes[] = {
    {"{*", "this is JSON, as other miners read it"},
    {"```*", "the line has the backquotes of a code block; remove it"},
    {"*\u00a0*", "the line has a no-break space, as from a web page; type a plain space"},
    {"*\xe2\x80[\x98\x99\x9c\x9d]*", "the line has curly quotes; type straight ones"},
    {"*\r?*", "its lines end in a carriage return alone; save it with Unix line ends"},
};

/* Returns what is most likely wrong with a line, or NULL. */
static const char *find_cause(const char *text, unsigned line)
{
    while (line-- > 1 && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    char copy[MAX_LINE + 1];
    snprintf(copy, sizeof copy, "%.*s", (int)strcspn(text, "\n"), text);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (fnmatch(causes[i].pattern, copy, 0) == 0)
            return causes[i].cause;
    return NULL;
}

struct document *syntax_parse(const char *text, size_t size, struct position *failed_at,
                              struct error *error)
{
    if (!check_limits(text, size, failed_at, error))
        return NULL;
    struct document *document = document_parse(text, size, failed_at, error);
    if (document)
        return document;
    remove_quotations(error->message);
    const char *cause = find_cause(text, failed_at->line);
    error_format(error, "%s; the file must be TOML in UTF-8", cause ? cause : error->message);
    return NULL;
}
