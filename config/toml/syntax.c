#include "config/toml/syntax.h"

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

struct document *syntax_parse(const char *text, size_t size, struct position *failed_at,
                              struct error *error)
{
    if (!check_limits(text, size, failed_at, error))
        return NULL;
    struct document *document = document_parse(text, size, failed_at, error);
    if (!document && text[strspn(text, " \t\r\n")] == '{') {
        error_format(error, "this is JSON, as other miners read it; the file must be TOML, which "
                            "\"man hashwarp.toml\" describes");
    } else if (!document) {
        remove_quotations(error->message);
        error_format(error, "%s; the file must be TOML in UTF-8", error->message);
    }
    return document;
}
