/* What the parts of one session with a node share: its calls, its chain and its end. */
#pragma once

#include "daemon/blocks/block_store.h"
#include "daemon/sources/node/rpc.h"
#include "daemon/sources/source.h"

/* What passes from one session with a node to the next. It starts zeroed. */
struct node_memory {
    /* Where the node stood when it was last seen to be behind its headers. */
    struct {
        json_int_t blocks, headers;
        double moved_at;
        json_int_t abandoned_headers; /* the height of headers whose blocks never came */
    } sync;

    /* See rejections.h. */
    struct {
        unsigned in_a_row;
        struct failure failure; /* without a cause unless a rejection has stopped mining */
        double node_started;    /* as in struct node, at that rejection */
    } rejections;

    /* See signer.h. */
    struct {
        struct rpc_call *call;
        double asked_at;
        struct signer *signer; /* that wants the reply, or NULL */
        void (*cancel)(struct rpc_call **slot);
    } signing;
};

/* What the node said in its latest sync check. */
struct node_report {
    bool has_tip;
    uint8_t tip[HASH_SIZE];
    uint32_t tip_height;
    double tip_time; /* by its header; 0 if the node does not tell */

    /* Each is 0 if the node does not tell. */
    double mempool_size, mempool_fees; /* transactions, and coins */
};

struct node {
    struct source_setup setup;
    struct node_memory *memory;
    struct rpc_client client;
    struct block_node entry; /* in the block store */

    struct chain_identity identity;
    double started; /* when the node's process did, by our clock; NAN if it does not tell */
    bool has_answered, lacks_mempool_info, forbids_chain_info;
    struct node_report report;

    /* The latest tip that we have seen, in a report or as a template's parent. */
    bool has_tip;
    uint8_t tip[HASH_SIZE];
    uint32_t tip_height;

    bool is_ending, has_ended;
    struct failure failure; /* with which it ends */
};

/* Starts a call, in place of any that `*slot` names. */
void node_call(const struct node *node, struct rpc_call **slot, struct rpc_request request);

/* Does nothing where `*slot` is NULL. */
void node_cancel(const struct node *node, struct rpc_call **slot);

/* Withdraws the job at once, and ends the source as soon as no block is on its way to the node. A
 * node that gives no work may still take a block. Only the first failure counts. */
void node_end(struct node *node, struct failure failure);

/* Ends the source without waiting for submissions, since the node must not be sent a block now. */
void node_end_at_once(struct node *node, struct failure failure);

/* Is like node_end, with the cause and the advice for a reply that is no answer. */
void node_give_up(struct node *node, const struct rpc_reply *reply);

/* Returns whether the node has dealt with the request, and gives up if not. */
bool node_is_served(struct node *node, const struct rpc_reply *reply);

/* Completes an end that was waiting for submissions, if none is left. */
void node_finish_ending(struct node *node);
