/* The values of a block, as people type them or copy them from a node's source. Spaces around a
 * value are ignored. Each error begins with `name`. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

/* Reads a whole number, in decimal or, after "0x", in hexadecimal. If `text` is NULL, because its
 * flag was not given, `out` keeps its value. */
bool values_read_number(uint64_t *out, uint64_t limit, const char *name, const char *text,
                        struct error *error);

/* Does the same for one of a header's 32-bit fields. */
bool values_read_field(uint32_t *out, const char *name, const char *text, struct error *error);

/* Reads from 1 to `capacity` bytes in hexadecimal, with or without "0x". */
bool values_read_bytes(uint8_t *out, size_t capacity, size_t *size, const char *name,
                       const char *text, struct error *error);
