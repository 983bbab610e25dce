/* Parses JSON that is mostly transactions, in little time and memory. jansson takes a string a byte
 * at a time, and needs up to a hundred bytes for each byte of text. So it gets the text without the
 * list of transactions, and then one transaction at a time, without its "data". */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum {
    /* Bytes that are given to jansson at once. A real template has 30,000 at most beside its
     * transactions, and no other reply that we ask for is longer. */
    TEMPLATE_JSON_MAX_PART = 256 * 1024
};

/* The caller sets the first two fields. The text has a NUL after it, and outlives the struct. */
struct template_json {
    const char *text;
    size_t size;
    const char *next, *end; /* of the transactions that are left; NULL if there is no list */
};

struct template_transaction {
    json_t *fields;   /* which the caller releases; NULL if they are malformed */
    const char *data; /* hexadecimal, within the text */
    size_t digits;    /* 0 if "data" is missing, or is no transaction */
};

/* Parses all but the list of transactions. Returns NULL if that is malformed or too long. */
json_t *template_json_parse(struct template_json *json);

/* Whether `value`, a template's "transactions", stands for the list that was left out. BIP 22 lets
 * a node send none, so it may be NULL. */
bool template_json_is_list(const struct template_json *json, const json_t *value);

/* Reads the next transaction. Returns false after the last. */
bool template_json_next(struct template_json *json, struct template_transaction *out);
