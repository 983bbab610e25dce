/* From a file's text to a struct config: the defaults, and the rules that join keys. */
#pragma once

#include "config/config.h"
#include "config/reading/table.h"

/* Sets the defaults, and then reads each section of the file whose bit, 1 << enum section_id, is
 * not in `skipped`. The socket and the state folder stay empty unless the file sets them. */
bool parse_file(struct config *out, const char *path, const char *text, size_t size,
                unsigned skipped, struct error *error);

/* Reads the table's keys, and applies the rules of its section that join them. The table of a
 * section that repeats, such as [[pool]], is added after the earlier ones. */
bool parse_table(struct config *config, const struct table *table, struct error *error);

/* Gives a pool's proxy, if it has one, to each webhook whose proxy has not been chosen yet. */
void parse_offer_proxy(struct config *config, const struct url *proxy);
