/* The table of our flags. Parsing, --help and completion come from it, and a test holds the manual
 * page to it. */
#pragma once

#include "daemon/commands/command.h"

#include <stdio.h>

enum {
    FLAG_MAX_NAMES = 4
};

enum flag_kind {
    FLAG_KIND_SWITCH,    /* sets the bool at `offset` */
    FLAG_KIND_TEXT,      /* sets the const char * at `offset` */
    FLAG_KIND_COUNT,     /* sets the unsigned long at `offset`, to 1 or more */
    FLAG_KIND_DURATION,  /* sets the double at `offset`, to a positive number of seconds */
    FLAG_KIND_SETTING,   /* overrides `key` of the configuration */
    FLAG_KIND_USERPASS,  /* overrides both the user and the password */
    FLAG_KIND_ALGORITHM, /* must name SHA-256d */
};

struct flag_entry {
    enum flag group;
    /* As they are typed, with their dashes. The first long name is ours; later ones are other
     * miners'. */
    const char *names[FLAG_MAX_NAMES];
    const char *value; /* what --help calls the value; NULL for a flag that takes none */
    const char *help;
    enum flag_kind kind;
    size_t offset;     /* in struct options */
    const char *key;   /* of the configuration */
    const char *fixed; /* the value of `key`, for a flag that takes none */
};

extern const struct flag_entry flags_table[];
extern const size_t flags_count;

/* Prints the command's usage line, its summary and the flags that it takes. */
void flags_print_help(FILE *out, const struct command *command);
