/* The record of one block that we found, from any pool or node. */
#pragma once

#include "config/config.h"
#include "daemon/chain/template.h"

/*  found ─► submitted ─► accepted ─► confirmed
 *               │            └─► orphaned
 *               └─► rejected, stale, unanswered
 *
 * Only "confirmed" is final: a node may yet answer, or move to a chain that has the block. */
enum block_state {
    BLOCK_FOUND,
    BLOCK_SUBMITTED,
    BLOCK_ACCEPTED,   /* a node has it on its best chain, or its pool took it */
    BLOCK_CONFIRMED,  /* its reward can be spent */
    BLOCK_ORPHANED,   /* it was accepted, and is no longer on the best chain */
    BLOCK_REJECTED,   /* it was refused, or taken and kept off the best chain */
    BLOCK_STALE,      /* another block had its place, or its pool's connection had ended */
    BLOCK_UNANSWERED, /* no verdict came; a node's block is sent again */
    BLOCK_STATES
};

enum {
    BLOCK_REASON_SIZE = 200
};

/* What it takes to submit a node's block. It is one allocation. */
struct block_data {
    char url[URL_TEXT_SIZE];        /* of the node that it was mined for */
    char work_id[TEMPLATE_ID_SIZE]; /* its template's, or "" */
    char hex[];
};

/* The parts of a block's record on disk, as bits. */
enum block_part {
    BLOCK_PART_FILE = 1,       /* the whole block, under a name that tells its verdict */
    BLOCK_PART_LINE = 2,       /* that it was found */
    BLOCK_PART_STATE_LINE = 4, /* its latest state */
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
    uint32_t confirmations;
    char reason[BLOCK_REASON_SIZE];
    struct block_data *data; /* NULL for a pool's block, and once a verdict is on disk */

    /* These are for the store and its disk. */
    bool is_from_earlier_run;
    bool is_counted;          /* it is among this run's accepted blocks */
    unsigned unsaved, saving; /* sets of enum block_part */
    bool is_data_saved;       /* in its file or, failing that, in a line */

    /* These are for the node sources. Their times are on the loop's clock. */
    double send_at; /* not before this */
    bool is_being_sent;
    uint64_t passed_over;       /* a bit for each attached node that could not take or place it */
    double seen_until;          /* until then, no other block is mined on its parent */
    uint64_t asked_in, seen_in; /* the last rounds in which it was looked for, and found */
    unsigned misses;            /* rounds in a row that did not find it */
    double check_at;            /* it is not looked for before this */
};

/* As in status, the metrics and the state folder: "found", ... */
const char *block_state_name(enum block_state state);

/* Whether the state is accepted or confirmed. */
bool block_state_is_good(enum block_state state);

/* Whether the state is rejected or orphaned: a block that should have paid, and will not. */
bool block_state_is_lost(enum block_state state);

/* Whether the state is found, submitted or unanswered. */
bool block_state_lacks_verdict(enum block_state state);

/* Whether it is kept whole, to be sent until a node gives a verdict. */
bool found_block_is_waiting(const struct found_block *block);

/* Whether it is waiting, and may be sent now. */
bool found_block_is_ready(const struct found_block *block, double now);

/* Whether two blocks came from one source and one chain, so that one tip confirms both. */
bool found_block_shares_tip(const struct found_block *a, const struct found_block *b);

/* The reward as people read it, or "" where it is not known. */
struct units_text found_block_reward(const struct found_block *block);

/* Release the result with free(). `url` and `work_id` are cut to fit. */
struct block_data *block_data_new(const char *url, const char *work_id, const char *hex);

/* Frees the block and its data. */
void found_block_free(struct found_block *block);
