/* The command line's settings. They pass through the file's readers, as tables of text, so a flag
 * and its key accept the same values. */
#pragma once

#include "config/config.h"

/* Returns how many of the settings are for `key`. */
size_t overrides_count(const struct config_overrides *overrides, const char *key);

/* Fails on flags that contradict one another, whatever the file holds. */
bool overrides_check(const struct config_overrides *overrides, enum config_use use,
                     struct error *error);

/* Applies the overrides to a configuration that has been parsed. It adds the pools and the webhooks
 * that they name. The error names the flag at fault as it was typed. */
bool overrides_apply(struct config *config, const struct config_overrides *overrides,
                     struct error *error);
