#include "config/reading/table.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "config/user_input.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct element *find_child(const struct table *table, const char *key)
{
    for (size_t i = 0; i < table->element->count; i++)
        if (strcmp(table->element->children[i].key, key) == 0)
            return &table->element->children[i];
    return NULL;
}

bool table_has(const struct table *table, const char *key)
{
    return find_child(table, key);
}

const struct element *table_get(const struct table *table, const char *key)
{
    const struct element *element = find_child(table, key);
    return element && element->kind == ELEMENT_TEXT && !*element->text ? NULL : element;
}

bool table_locate(const char *file, struct position at, struct error *error)
{
    if (!*file)
        return false;
    if (!at.line)
        return error_set(error, "%s: %s", file, error->message);
    return error_set(error, "%s:%u:%u: %s", file, at.line, at.column, error->message);
}

bool table_blame(const struct table *table, const char *key, struct error *error)
{
    const struct element *element = find_child(table, key);
    if (!*table->file && element)
        return error_set(error, "%s %s", table->flags[element - table->element->children],
                         error->message);
    if (!*table->file)
        return error_set(error, "--%s %s", key, error->message);
    if (element)
        error_format(error, "%s %s", key, error->message);
    else
        error_format(error, "in this %s, %s %s", table->section->heading, key, error->message);
    return table_locate(table->file, (element ? element : table->element)->value_at, error);
}

static const struct section *find_home(const char *name)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (keys_find(&keys_sections[i], name))
            return &keys_sections[i];
    return NULL;
}

static const char *guess_key(const struct section *section, const char *name)
{
    struct text_guess guess = {.word = name};
    for (size_t i = 0; i < section->key_count; i++) {
        const struct key *key = &section->keys[i];
        if (key->elsewhere && strcasecmp(name, key->elsewhere) == 0)
            return key->name;
        text_guess_offer(&guess, key->name);
    }
    return guess.best;
}

static void explain_unknown_section(const char *name, struct error *error)
{
    struct text_guess guess = {.word = name};
    const char *heading = NULL;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        text_guess_offer(&guess, keys_sections[i].name);
        if (guess.best == keys_sections[i].name)
            heading = keys_sections[i].heading;
    }
    if (heading)
        error_format(error, "unknown section \"%.64s\"; did you mean %s?", name, heading);
    else
        error_format(error,
                     "unknown section \"%.64s\"; the sections are [daemon], [mining], "
                     "[monitoring], [[gpu]], [[pool]] and [[notify]]",
                     name);
}

void table_explain_unknown(const struct section *section, const char *name, struct error *error)
{
    const struct section *home = find_home(name);
    const char *guess = section ? guess_key(section, name) : NULL;
    if (home)
        error_format(error, "\"%s\" belongs under %s; move it there, or add that heading above it",
                     name, home->heading);
    else if (!section)
        explain_unknown_section(name, error);
    else if (guess)
        error_format(error, "unknown key \"%.64s\" in %s; did you mean \"%s\"?", name,
                     section->heading, guess);
    else
        error_format(error, "unknown key \"%.64s\" in %s; \"man hashwarp.toml\" lists the keys",
                     name, section->heading);
}

/* Placeholders are replaced here, so that every key takes them, in each item of a list too. */
static bool read_value(void *field, struct value value, struct error *error)
{
    struct element element = *value.element;
    bool is_list = element.kind == ELEMENT_LIST;
    size_t count = is_list ? element.count : 1;
    struct element *items = memory_new(count * sizeof *items);
    bool read = true;
    for (size_t i = 0; read && i < count; i++) {
        items[i] = is_list ? element.children[i] : element;
        if (items[i].text)
            read = (items[i].text = user_input_expand(items[i].text, error));
    }
    element.children = items;
    value.element = is_list ? &element : items;
    read = read && value.key->read(field, &value, error);
    for (size_t i = 0; i < count; i++)
        free((char *)items[i].text);
    free(items);
    return read;
}

bool table_read(const struct table *table, void *target, struct error *error)
{
    if (table->element->kind != ELEMENT_TABLE) {
        error_format(error, "\"%s\" is a section; write the heading %s, and its keys below it",
                     table->section->name, table->section->heading);
        return table_locate(table->file, table->element->key_at, error);
    }
    for (size_t i = 0; i < table->element->count; i++) {
        const struct element *element = &table->element->children[i];
        const struct key *key = keys_find(table->section, element->key);
        if (!key) {
            table_explain_unknown(table->section, element->key, error);
            return table_locate(table->file, element->key_at, error);
        }
        if (!read_value((char *)target + key->offset, (struct value){element, key, table->file},
                        error))
            return table_blame(table, key->name, error);
    }
    return true;
}
