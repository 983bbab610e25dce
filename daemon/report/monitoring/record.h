/* Writes the records of a cgminer API reply, in either of its two spellings:
 *
 *     "POOLS":[{"POOL":0,"Status":"Alive"},{"POOL":1,"Status":"Dead"}]
 *     POOL=0,Status=Alive|POOL=1,Status=Dead|
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct record_writer {
    FILE *out;
    bool json;
    bool has_record, has_field; /* in the open section, and in the open record */
};

/* A section holds records, and a record holds fields. */
void record_open_section(struct record_writer *writer, const char *name);
void record_close_section(struct record_writer *writer);

/* Opens a record. `title` is a bare word that begins it in text, or NULL. */
void record_open(struct record_writer *writer, const char *title);
void record_close(struct record_writer *writer);

/* Each of these writes one field of the open record. */
void record_text(struct record_writer *writer, const char *key, const char *value);
void record_flag(struct record_writer *writer, const char *key, bool value);
void record_count(struct record_writer *writer, const char *key, uint64_t value);

/* Writes a field with so many decimals. The API cannot say "not known", so that is written as 0. */
void record_number(struct record_writer *writer, const char *key, int decimals, double value);
