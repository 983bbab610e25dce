#include "daemon/commands/search/command_line.h"

#include "daemon/commands/flags.h"

#include <ctype.h>
#include <string.h>

static void print_quoted(FILE *out, const char *text)
{
    bool is_plain = true;
    for (const char *at = text; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("+,-./:_", *at);
    if (is_plain) {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", out);
        fputc(*text, out);
    }
    fputc('\'', out);
}

static void print_flag(FILE *out, const struct flag_entry *flag, const struct options *options)
{
    const char *name = flag->names[flag->names[0][1] != '-'];
    const void *field = (const char *)options + flag->offset;
    const char *text = flag->kind == FLAG_KIND_TEXT ? *(const char *const *)field : NULL;
    for (size_t i = 0; flag->kind == FLAG_KIND_SETTING && i < options->config.count; i++)
        if (strcmp(options->config.settings[i].key, flag->key) == 0)
            text = options->config.settings[i].text;

    if (text) {
        fprintf(out, " %s=", name);
        print_quoted(out, text);
    } else if (flag->kind == FLAG_KIND_SWITCH && *(const bool *)field) {
        fprintf(out, " %s", name);
    } else if (flag->kind == FLAG_KIND_DURATION && *(const double *)field > 0) {
        fprintf(out, " %s=%.10g", name, *(const double *)field);
    }
}

void command_line_print(FILE *out, const struct command *command, const struct options *options)
{
    fprintf(out, "hashwarp %s", command->name);
    for (const struct flag_entry *flag = flags_table; flag < flags_table + flags_count; flag++)
        if (command->flags & flag->group)
            print_flag(out, flag, options);
    for (size_t i = 0; i < options->operand_count; i++) {
        fputc(' ', out);
        print_quoted(out, options->operands[i]);
    }
    fputc('\n', out);
}
