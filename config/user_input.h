/* Text as people type and paste it. */
#pragma once

#include "common/error.h"

#include <stddef.h>

/* Copies `text` without the spaces around it, visible or not. Fails if it does not fit, or holds
 * a control character. The error reads on from the name of the value, and does not quote it. */
bool user_input_trim(char *out, size_t capacity, const char *text, struct error *error);

/* Does the same, but keeps the spaces, as a password must. */
bool user_input_copy(char *out, size_t capacity, const char *text, struct error *error);

/* Replaces ${VARIABLE} and {hostname} in place. Fails on a variable that is unset or empty. */
bool user_input_expand(char *text, size_t capacity, struct error *error);
