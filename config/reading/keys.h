/* Every key of the file. Parsing, suggestions, reloads and the check of the manual all use this
 * table. */
#pragma once

#include "config/reading/value.h"

/* The pools that a key applies to. */
enum pool_kind {
    FOR_STRATUM1 = 1 << 0,
    FOR_STRATUM2 = 1 << 1,
    FOR_NODE = 1 << 2,
    FOR_TLS = 1 << 3,
};

struct key {
    const char *name;
    value_reader *read;
    size_t offset, size;      /* of its field, in the struct that the section fills */
    double least, most;       /* for a number */
    const char *const *words; /* for an enum: its names in order, then NULL */
    unsigned only_for;        /* enum pool_kind values; 0 for every pool */
    bool keeps_connection;    /* a reload that changes only this key does not reconnect the pool */
    const char *elsewhere;    /* what other miners call it, for a suggestion */
};

enum section_id {
    SECTION_DAEMON,
    SECTION_MINING,
    SECTION_MONITORING,
    SECTION_GPU,
    SECTION_POOL,
    SECTION_NOTIFY,
    SECTION_COUNT
};

struct section {
    const char *name, *heading;
    const struct key *keys;
    size_t key_count;
};

extern const struct section keys_sections[SECTION_COUNT];

/* Returns the section's key of this name, or NULL. */
const struct key *keys_find(const struct section *section, const char *name);
