#include "daemon/commands/search/values.h"

#include "common/memory.h"
#include "common/text/hex.h"
#include "config/user_input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char hexadecimal_digits[] = "0123456789abcdefABCDEF";

static const char *skip_prefix(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
}

bool values_read_number(uint64_t *out, uint64_t limit, const char *name, const char *text,
                        struct error *error)
{
    if (!text)
        return true;
    char trimmed[32] = "";
    user_input_trim(trimmed, sizeof trimmed, text, error);
    const char *digits = skip_prefix(trimmed);
    bool is_decimal = digits == trimmed;
    *out = strtoull(digits, NULL, is_decimal ? 10 : 16);
    return (*digits && !digits[strspn(digits, is_decimal ? "0123456789" : hexadecimal_digits)] &&
            *out <= limit) ||
           error_set(error, "%s takes a whole number from 0 to %" PRIu64 ", not \"%.40s\"", name,
                     limit, text);
}

bool values_read_field(uint32_t *out, const char *name, const char *text, struct error *error)
{
    uint64_t number = *out;
    bool is_read = values_read_number(&number, UINT32_MAX, name, text, error);
    *out = (uint32_t)number;
    return is_read;
}

bool values_read_bytes(uint8_t *out, size_t capacity, size_t *size, const char *name,
                       const char *text, struct error *error)
{
    char *trimmed = memory_new(strlen(text) + 1);
    user_input_trim(trimmed, strlen(text) + 1, text, error);
    bool is_read = hex_decode(out, capacity, size, skip_prefix(trimmed)) && *size;
    free(trimmed);
    return is_read ||
           error_set(error, "%s takes from 1 to %zu bytes, each as two hexadecimal digits", name,
                     capacity);
}
