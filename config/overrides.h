/* The command line's settings. They pass through the file's readers, as tables of text, so a flag
 * and its key accept the same values. */
#pragma once

#include "config/config.h"

/* Returns how many of the settings are for `key`. */
size_t overrides_count(const struct config_overrides *overrides, const char *key);

/* Applies the overrides to a configuration that has been parsed. If they name a pool, the pools of
 * `config` are replaced. The error names the flag at fault as it was typed. */
bool overrides_apply(struct config *config, const struct config_overrides *overrides,
                     struct error *error);
