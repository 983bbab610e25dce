/* One table of the file, or the flags in the form of one, read by the keys of its section. */
#pragma once

#include "config/reading/keys.h"

struct table {
    const struct section *section;
    const struct element *element;
    const char *file;         /* "" for flags, which are then named as flags */
    const char *const *flags; /* for flags: how each child of `element` was typed */
};

/* Sets the fields of `target` for which the table has keys. It fails at the first key that is
 * unknown or has a bad value, with the error placed. */
bool table_read(const struct table *table, void *target, struct error *error);

/* Tells whether the table has `key`, even with empty text. */
bool table_has(const struct table *table, const char *key);

/* Returns the value of `key`, or NULL. Empty text counts as no value. */
const struct element *table_get(const struct table *table, const char *key);

/* Puts the place and the name of `key` before the error, or those of the table if it lacks that
 * key. Returns false. */
bool table_blame(const struct table *table, const char *key, struct error *error);

/* Puts a place in `file` before the error. Returns false. */
bool table_locate(const char *file, struct position at, struct error *error);

/* Formats the error, and then does as table_blame. */
#define table_fail(table, key, error, ...)                                                         \
    (error_format(error, __VA_ARGS__), table_blame(table, key, error))

/* Says that `name` is unknown, and what may be meant. `section` is NULL above the first heading. */
void table_explain_unknown(const struct section *section, const char *name, struct error *error);
