#include "daemon/report/monitoring/record.h"

#include "common/error.h"
#include "common/text/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void record_open_section(struct record_writer *writer, const char *name)
{
    if (writer->json)
        fprintf(writer->out, "\"%s\":[", name);
    writer->has_record = false;
}

void record_close_section(struct record_writer *writer)
{
    if (writer->json)
        fputs("],", writer->out); /* at least "id" follows */
}

void record_open(struct record_writer *writer, const char *title)
{
    if (writer->json)
        fputs(writer->has_record ? ",{" : "{", writer->out);
    else if (title)
        fprintf(writer->out, "%s,", title);
    writer->has_record = true;
    writer->has_field = false;
}

void record_close(struct record_writer *writer)
{
    putc(writer->json ? '}' : '|', writer->out);
}

static void write_key(struct record_writer *writer, const char *key)
{
    fprintf(writer->out, writer->json ? "%s\"%s\":" : "%s%s=", writer->has_field ? "," : "", key);
    writer->has_field = true;
}

void record_text(struct record_writer *writer, const char *key, const char *value)
{
    /* Once sanitised it has no control characters, which JSON would need escapes for. */
    char clean[ERROR_SIZE];
    const char *quote = writer->json ? "\"" : "", *escaped = writer->json ? "\"\\" : "|,=\\";
    write_key(writer, key);
    fputs(quote, writer->out);
    for (const char *at = text_copy(clean, sizeof clean, value); *at; at++) {
        if (strchr(escaped, *at))
            putc('\\', writer->out);
        putc(*at, writer->out);
    }
    fputs(quote, writer->out);
}

void record_flag(struct record_writer *writer, const char *key, bool value)
{
    write_key(writer, key);
    fputs(value ? "true" : "false", writer->out);
}

void record_count(struct record_writer *writer, const char *key, uint64_t value)
{
    write_key(writer, key);
    fprintf(writer->out, "%" PRIu64, value);
}

void record_number(struct record_writer *writer, const char *key, int decimals, double value)
{
    /* Clients read a number without decimals into 64 bits. */
    double limit = decimals ? INFINITY : 0x1p62;
    write_key(writer, key);
    fprintf(writer->out, "%.*f", decimals, isfinite(value) ? fmin(value, limit) : 0);
}
