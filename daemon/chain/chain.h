/* The SHA-256d chains that hashwarp knows, and how a node's chain is told. */
#pragma once

#include "common/error.h"
#include "common/pow/hash.h"
#include "common/text/hex.h"
#include "common/text/units.h"

enum {
    CHAIN_MAX_AGENTS = 3,
    CHAIN_MAX_NETWORKS = 6,
    CHAIN_NAME_SIZE = 24,
};

/* A chain's main network, or one of its test networks. */
struct chain_network {
    const char *name;
    uint16_t rpc_port;       /* the node's default */
    const char *folder;      /* of its cookie, within the chain's `data_folder` */
    const char *first_block; /* its hash; NULL where that is Bitcoin's, and so tells nothing */
};

enum chain_rolling {
    CHAIN_ROLLS,
    CHAIN_DOES_NOT_ROLL,
    CHAIN_ROLLS_IF_PROPOSED, /* where the node passes a proposal with the bits rolled */
};

/* One row of the table. A rule that is 0 or NULL is as on Bitcoin. */
struct chain {
    const char *name;                 /* as the `chain` key takes it */
    const char *title;                /* as people write it */
    const char *coin;                 /* "" where it is not known */
    unsigned decimals;                /* a coin is 10^decimals units */
    unsigned maturity, test_maturity; /* the blocks that must follow before a reward is spent */

    /* A node is of this chain if its user agent holds one of `agents`, if it has the first block
     * of one of `networks`, or if it has a first block of Bitcoin's and knows `own_method`. */
    const char *agents[CHAIN_MAX_AGENTS];
    const char *own_method;
    const char *data_folder; /* the node's default, within the home folder */
    struct chain_network networks[CHAIN_MAX_NETWORKS];

    enum chain_rolling rolling;
    const char *algorithm; /* getblocktemplate's second parameter, where there are several */
    uint32_t algorithm_mask, algorithm_bits; /* how the version names SHA-256d */
    uint32_t coinbase_version;
    bool has_block_signature;  /* a block ends with one, which is empty for proof of work */
    bool has_real_time_target; /* a block that comes too early for its hash is set aside */
};

/* The table. The row after the last has no name. */
extern const struct chain chains[];

/* The rules for a fork of Bitcoin Core that is in no row. */
extern const struct chain chain_unknown;

/* Returns the row of this name, or else chain_unknown. */
const struct chain *chain_named(const char *name);

/* Fails, with the choices, unless `name` is "auto", a row's or one of Bitcoin's test networks'. */
bool chain_check_name(const char *name, struct error *error);

/* What a node has told of itself. A text is "" where it would not say. */
struct chain_evidence {
    char agent[256];
    char network[CHAIN_NAME_SIZE];
    char first_block[HEX_SIZE(HASH_SIZE)];
    const struct chain *knows_method_of; /* NULL unless the node knows that row's `own_method` */
};

/* Whether the evidence fits Bitcoin, so that each row's `own_method` must be tried on the node. */
bool chain_looks_like_bitcoin(const struct chain_evidence *evidence);

/* The chain that a node is on. It is plain data. */
struct chain_identity {
    const struct chain *chain;
    char network[CHAIN_NAME_SIZE];
    char first_block[HEX_SIZE(HASH_SIZE)];
};

/* `name` is the `chain` key. It decides for a node that the table does not know, and it is an error
 * if the node is plainly of another chain. */
bool chain_identify(struct chain_identity *out, const struct chain_evidence *evidence,
                    const char *name, struct error *error);

/* Whether the node says that it is on a test network. */
bool chain_is_test(const struct chain_identity *identity);

/* The confirmations at which a wallet lets a block's reward be spent. */
uint32_t chain_mature_confirmations(const struct chain_identity *identity);

/* An amount as people read it: "6.25 BTC", or "625000000 units" where the coin is not known. */
struct units_text chain_amount(const struct chain *chain, uint64_t units);
