/* A node, as the delivery of blocks sees it: it can be sent a block, and asked where one is.
 * sources/node/block_calls.c turns these two into the calls and the words of real nodes. */
#pragma once

#include "daemon/blocks/found_block.h"

/* What a node says to a block that it is sent. */
enum block_answer {
    ANSWER_TAKEN, /* now or earlier; that does not yet put it on the best chain */
    ANSWER_NO_PARENT,
    ANSWER_DOUBTFUL, /* a refusal that the node also gives when it only lacks the parent */
    ANSWER_STALE,
    ANSWER_REJECTED,
    ANSWER_NONE, /* the node has not judged it, and may later */
};

/* Where a node says that a block is. */
enum block_place {
    PLACE_ON_CHAIN,
    PLACE_TAKEN,     /* the best chain has another block at its height */
    PLACE_OFF_CHAIN, /* it is not on the best chain, which ends below it if its height is known */
    PLACE_UNTOLD,    /* the node has no method that would tell */
    PLACE_UNSERVED,  /* the node may tell later */
};

/* One request to a node. The caller sets the first three fields, zeroes the rest, and keeps it in
 * place. `done` is called once unless the request is cancelled, and never before it has started. */
struct block_request {
    struct block_node *node;
    void (*done)(void *context, double now);
    void *context;

    /* `locate` takes these. It fills in a height that was 0, if the node tells it. */
    uint8_t hash[HASH_SIZE];
    uint32_t height;

    /* These are for `done` to read. */
    enum block_answer answer;
    enum block_place place;
    uint32_t confirmations;         /* of a block that is on the chain */
    char reason[BLOCK_REASON_SIZE]; /* of a refusal, or of the lack of an answer */
    enum {
        HEADER_UNTOLD,  /* the node cannot be asked for a header */
        HEADER_REFUSED, /* it gives none, as btcd does for a block off its best chain */
        HEADER_MISSING, /* it has never had the block, or has lost it */
        HEADER_KNOWN,   /* so the block is of the node's chain */
    } header;

    struct rpc_call *call; /* NULL unless it is under way */
};

struct block_node_calls {
    void (*submit)(struct block_request *request, const struct block_data *data);
    void (*locate)(struct block_request *request);
    void (*cancel)(struct block_request *request);
};

/* A connection to a node. The source sets the first six fields, and keeps it in place. */
struct block_node {
    const struct pool_config *config;
    const struct chain_identity *identity;
    const struct block_node_calls *calls;
    void *context;
    /* A block is new, may be ready to send, or is no longer on its way to this node. */
    void (*wake)(void *context, double now);
    /* This node has given a block the verdict that is now its state. `refusal` has the node's own
     * reason for a rejection, and is NULL otherwise. */
    void (*judged)(void *context, const struct found_block *block, const char *refusal);

    unsigned submissions; /* that are under way */
    uint64_t bit;         /* in a block's `passed_over` */
    struct block_node *next;
};
