/* Text as people type and paste it. */
#pragma once

#include "common/error.h"

#include <stddef.h>

/* Copies `text` without the spaces around it, visible or not. Fails if it does not fit, or holds
 * a control character. The error reads on from the name of the value, and does not quote it. */
bool user_input_trim(char *out, size_t capacity, const char *text, struct error *error);

/* Does the same, but keeps the spaces, as a password must. */
bool user_input_copy(char *out, size_t capacity, const char *text, struct error *error);

/* Returns a copy of `text` for the caller to free, with each ${VARIABLE} replaced by its value and
 * {hostname} by this machine's name without its domain. It returns NULL if a variable is unset or
 * empty. The error quotes only that variable's name. */
char *user_input_expand(const char *text, struct error *error);
