/* A chain's genesis block, built as CreateGenesisBlock builds it in Bitcoin Core. */
#pragma once

#include "common/pow/header.h"
#include "common/reader.h"

enum {
    /* A coinbase's input script has 100 bytes at most, and 9 of them come before the message. */
    GENESIS_MAX_MESSAGE = 91,
    /* No longer script can be valid. */
    GENESIS_MAX_SCRIPT = 10000,
    /* The rest of the block takes less than 256 bytes. */
    GENESIS_MAX_SIZE = 256 + GENESIS_MAX_SCRIPT,
};

struct genesis {
    const char *message; /* of GENESIS_MAX_MESSAGE bytes at most */
    struct span script;  /* of the one output; GENESIS_MAX_SCRIPT bytes at most */
    uint64_t reward;
    uint32_t version, time, bits, nonce;
};

/* Writes the whole block, which begins with its header, and returns its size. */
size_t genesis_serialize(uint8_t out[GENESIS_MAX_SIZE], const struct genesis *genesis);
