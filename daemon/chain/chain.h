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
    uint16_t rpc_port, peer_port; /* the node's defaults */
    const char *folder;           /* of its cookie, within the chain's `data_folder` */
    const char *genesis;          /* its hash; NULL on a test network where that tells nothing */
    /* Tells it from forks that share its genesis block: its hash at height 1 or 840,000. */
    const char *landmark;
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

    /* Its nodes' user agents hold one of `agents`. Without any they are Bitcoin Core's or btcd's,
     * unless they may be anything. */
    const char *agents[CHAIN_MAX_AGENTS];
    bool has_any_agent;
    const char *own_method;  /* that tells it from Bitcoin on a test network that the two share */
    const char *data_folder; /* the node's default, within the home folder */
    struct chain_network networks[CHAIN_MAX_NETWORKS];

    enum chain_rolling rolling;
    const char *algorithm; /* getblocktemplate's second parameter, where there are several */
    uint32_t algorithm_mask, algorithm_bits; /* how the version names SHA-256d */
    uint32_t coinbase_version;
    bool has_block_signature;  /* a block ends with one, which is empty for proof of work */
    bool has_bitcoin_retarget; /* see retarget.h */
    bool has_real_time_target; /* a block that comes too early for its hash is set aside */
};

/* The table. The row after the last has no name. */
extern const struct chain chains[];

/* The rules for a fork of Bitcoin Core that is in no row. Its coin and its true maturity are not
 * known, so nothing may say that its rewards can be spent. */
extern const struct chain chain_unknown;

/* A node on which all work would be lost, although it may give templates and pass proposals. */
struct chain_refusal {
    const char *genesis, *agent; /* it has this genesis block, and its user agent holds this */
    const char *reason, *advice;
};

/* The row after the last has no genesis block. */
extern const struct chain_refusal chain_refusals[];

/* Returns the row of this name, or else chain_unknown. */
const struct chain *chain_named(const char *name);

/* Fails, with the choices, unless `name` is "auto", a row's or one of Bitcoin's test networks'. */
bool chain_check_name(const char *name, struct error *error);

/* Returns the RPC port of a network that has this peer-to-peer port, or 0 if none has. */
unsigned chain_rpc_port_beside(unsigned peer_port);

/* What a node has told of itself. A text is "" where it would not say. */
struct chain_evidence {
    char agent[256];
    char network[CHAIN_NAME_SIZE];
    char algorithm[CHAIN_NAME_SIZE]; /* its default, where it has several */
    char genesis[HEX_SIZE(HASH_SIZE)];
    char landmarks[2][HEX_SIZE(HASH_SIZE)]; /* its blocks at heights 1 and 840,000 */
    const struct chain *knows_method_of;    /* NULL unless the node knows that row's `own_method` */
};

/* Whether the evidence fits a test network of Bitcoin's, so that each row's `own_method` must be
 * tried on the node. */
bool chain_needs_methods_tried(const struct chain_evidence *evidence);

/* Returns why the node must not be mined on, or NULL. */
const struct chain_refusal *chain_refusal_for(const struct chain_evidence *evidence);

/* The chain that a node is on. It is plain data. */
struct chain_identity {
    const struct chain *chain;
    char network[CHAIN_NAME_SIZE];
    char genesis[HEX_SIZE(HASH_SIZE)];
};

/* `name` is the `chain` key. It decides for a node that the table does not know, and it is an error
 * if the node is plainly of another chain. */
bool chain_identify(struct chain_identity *out, const struct chain_evidence *evidence,
                    const char *name, struct error *error);

/* Whether the node says that it is on a test network. */
bool chain_is_test(const struct chain_identity *identity);

/* The confirmations at which a wallet lets a block's reward be spent. On an unknown chain, those
 * after which the block is no longer followed. */
uint32_t chain_mature_confirmations(const struct chain_identity *identity);

struct chain_amount {
    char text[64];
};

/* An amount as people read it: "6.25 BTC", or "625000000 units" where the coin is not known. Test
 * coins are worth nothing, so they always come with their network: "50 regtest BTC". */
struct chain_amount chain_amount(const struct chain_identity *identity, uint64_t units);
