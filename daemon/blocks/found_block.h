/* The record of one block that we found, from any pool or node. */
#pragma once

#include "config/config.h"
#include "daemon/chain/template.h"

#include <jansson.h>

/*  found ─► submitted ─► accepted ─► confirmed
 *               │            └───────────┴─► orphaned
 *               └─► rejected, stale, unanswered
 *
 * No state is final, since a node may yet answer, or move to another chain. */
enum block_state {
    BLOCK_FOUND,
    BLOCK_SUBMITTED,
    BLOCK_ACCEPTED,   /* a node has it on its best chain, or its pool took it */
    BLOCK_CONFIRMED,  /* its reward can be spent */
    BLOCK_ORPHANED,   /* it was accepted, and is no longer on the best chain */
    BLOCK_REJECTED,   /* it was refused, or taken and kept off the best chain */
    BLOCK_STALE,      /* another block had its place, or its pool's connection had ended */
    BLOCK_UNANSWERED, /* no verdict came, or the node has lost it; a node's block is sent again */
    BLOCK_STATES
};

enum {
    BLOCK_REASON_SIZE = 200,
    /* Seconds for which a lost block is shown as a problem. An owner who looks daily sees it. */
    BLOCK_FAULT_TIME = 24 * 3600,
};

/* What it takes to submit a node's block. It is one allocation. */
struct block_data {
    char url[URL_TEXT_SIZE];        /* of the node that it was mined for */
    char work_id[TEMPLATE_ID_SIZE]; /* its template's, or "" */
    char hex[];
};

struct found_block {
    /* These are stored. */
    struct share share;
    double time; /* Unix, as `changed` */
    char source[CONFIG_NAME_SIZE];
    bool is_from_node;
    struct chain_identity identity; /* unknown for a pool's block, until a node knows the block */
    uint32_t height;                /* 0 if it is not known */
    uint64_t reward; /* in the chain's smallest unit: the user's part, or all of a pool's block */
    enum block_state state;
    double changed;
    char reason[BLOCK_REASON_SIZE];
    bool is_fault;           /* it is rejected or orphaned, and not by a reset of a test chain */
    bool has_bytes;          /* it is a node's block and not confirmed, so it is kept whole */
    struct block_data *data; /* those bytes; NULL while only the database needs to have them */

    uint32_t confirmations; /* by the latest tip; 0 if it is not known to be on the chain */

    /* These are for the store and its disk. */
    bool is_from_earlier_run;
    bool is_judged;   /* it has had a verdict */
    bool is_counted;  /* it is among this run's accepted blocks */
    bool is_recalled; /* it was read from the database for a node to be asked about it */
    unsigned unsaved; /* its changes that wait for the disk */
    enum {
        BYTES_UNSAVED,
        BYTES_BEING_SAVED,
        BYTES_SAVED,
        BYTES_BEING_READ
    } bytes;

    /* These are for its delivery. Their times are on the loop's clock. */
    double send_at; /* not before this */
    bool is_being_sent;
    bool lacks_parent;          /* a node has said that it does not have the block's parent */
    uint64_t passed_over;       /* a bit for each attached node that could not take or place it */
    double doubted_at;          /* when a node was seen to have its parent as the tip, or 0 */
    uint64_t asked_in, seen_in; /* the last round that looked for it, and descent that saw it */
    unsigned misses;            /* rounds in a row that did not find it */
    double check_at;            /* it is not looked for before this */
};

/* As in status, the metrics and the database: "found", ... */
const char *block_state_name(enum block_state state);

/* Returns BLOCK_STATES if no state has this name. */
enum block_state block_state_named(const char *name);

/* Whether the state is accepted or confirmed. */
bool block_state_is_good(enum block_state state);

/* Whether the state is rejected or orphaned: a block that should have paid, and will not. */
bool block_state_is_lost(enum block_state state);

/* Whether the state is found, submitted or unanswered. */
bool block_state_lacks_verdict(enum block_state state);

/* Whether it is kept whole, to be sent until a node gives a verdict. */
bool found_block_is_waiting(const struct found_block *block);

/* Whether it was lost within BLOCK_FAULT_TIME, which is a problem to show. */
bool found_block_is_recent_fault(const struct found_block *block, double unix_time);

/* Whether two blocks came from one source and one chain, so that one tip confirms both. */
bool found_block_shares_tip(const struct found_block *a, const struct found_block *b);

static inline const uint8_t *found_block_parent(const struct found_block *block)
{
    return block->share.header + HEADER_PREVIOUS_HASH;
}

/* The reward as people read it, or "" where it is not known. */
struct chain_amount found_block_reward(const struct found_block *block);

/* The block as status and `hashwarp blocks --json` give it. */
json_t *found_block_json(const struct found_block *block);

/* Release the result with free(). `url` and `work_id` are cut to fit. */
struct block_data *block_data_new(const char *url, const char *work_id, const char *hex);

/* Frees the block and its data. */
void found_block_free(struct found_block *block);
