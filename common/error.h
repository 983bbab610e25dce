/* The one error convention: a function that fails returns false or NULL and says why. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* In a function that is PRINTF_LIKE: formats its arguments into the array `out`. */
#define FORMAT_ARGUMENTS(out, format)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(out, sizeof(out), format, arguments);                                            \
        va_end(arguments);                                                                         \
    } while (0)

enum {
    ERROR_SIZE = 1024, /* holds a sentence with a path or a URL, and the reason that a peer gave */
    REASON_SIZE = 512, /* the part of such a sentence that status keeps */
};

/* One line of printable UTF-8: what happened, where, and what to do. */
struct error {
    char message[ERROR_SIZE];
};

/* Sets the message. The arguments may be foreign text, or `error->message` itself, to add
 * context. */
void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Does the same as an expression that is false: `return error_set(error, "...");`. */
#define error_set(...) (error_format(__VA_ARGS__), error_failure())

static inline bool error_failure(void)
{
    return false;
}
