/* The one owner of found blocks. It serves every source, and outlives connections and reloads.
 *
 * It does no input or output. It tells block_disk.h of each change, and that saves it. Node sources
 * attach themselves, and it tells each which blocks are theirs to send and follow. */
#pragma once

#include "daemon/blocks/block_list.h"
#include "daemon/blocks/block_node.h"
#include "daemon/blocks/tallies.h"
#include "daemon/mining/scheduler.h"
#include "daemon/mining/verdict.h"

/* What the store asks of its disk. Whatever is read comes back through block_store_load. */
struct block_disk_calls {
    /* Saves the block. If it waits to be sent, and its bytes are not in memory, it reads them. */
    void (*save)(void *disk, struct found_block *block);
    /* Saves the height of its chain's tip, which follows from the block's confirmations. */
    void (*save_tip)(void *disk, const struct found_block *block);
    /* Reads the latest blocks of this block's source that are in `state` and were found earlier. */
    void (*recall)(void *disk, const struct found_block *block, enum block_state state);
    /* Orphans the source's confirmed blocks that were found between the Unix time `since` and this
     * block. It then reads a few earlier ones, ever further apart, to find where the loss ends. */
    void (*orphan_since)(void *disk, const struct found_block *block, double since);
};

/* It starts zeroed, and then keeps its blocks in memory only. */
struct block_store {
    /* With a goal, no more of a node's blocks are taken than would make that many accepted. */
    unsigned long goal;

    void *disk;
    const struct block_disk_calls *disk_calls; /* NULL without a disk */
    bool is_loading; /* the blocks of earlier runs are on their way from the disk */

    /* This is told as a block joins (+1) or leaves (-1) this run's accepted blocks. */
    void *owner;
    void (*counted)(void *owner, const struct found_block *block, int change);
    /* This is told when a node's block gets its first verdict, which is then its state. */
    void (*judged)(void *owner, const struct found_block *block);

    /* These are for reading. */
    struct block_list list;
    struct tallies tallies;
    uint64_t accepted; /* in this run, less those orphaned since */
    uint64_t rounds;   /* numbers the followers' rounds and descents */
    uint64_t loaded;   /* how many blocks have come from the disk */
    struct block_node *nodes;
};

/* Records and logs a share that is a block. Of a node's jobs it takes only what block_store_wants,
 * so that we never compete with a block of our own. */
void block_store_add(struct block_store *store, const struct block_finding *finding, double now);

/* These two follow a share that is a pool's block, and do nothing for any other share. */
void block_store_note_sent(struct block_store *store, const struct share *share, double now);
void block_store_note_verdict(struct block_store *store, const struct share *share,
                              enum verdict verdict, const char *reason, double now);

/* Notes that a source has sent a job on this block. If that is a pool's block of ours, it is
 * accepted, whatever the pool said of it as a share. */
void block_store_note_tip(struct block_store *store, const uint8_t hash[HASH_SIZE], double now);

/* Whether a node's block on this parent would be taken: the goal is not met, and no block of ours
 * on it awaits a verdict or is accepted. */
bool block_store_wants(struct block_store *store, const uint8_t parent[HASH_SIZE], double now);

/* Whether a node's block of this run awaits its verdict from a node that is connected. */
bool block_store_is_sending(const struct block_store *store);

/* Returns NULL if no block in memory has this hash. A waiting block stays valid while it waits;
 * any other, only until control returns to the loop. */
struct found_block *block_store_find(const struct block_store *store,
                                     const uint8_t hash[HASH_SIZE]);

/* Gives a block a state, and logs and saves it if that or its reason is new. */
void block_store_set_state(struct block_store *store, struct found_block *block,
                           enum block_state state, const char *reason, double now);

/* Orphans a block whose test chain has been reset, which is no fault. */
void block_store_note_reset(struct block_store *store, struct found_block *block, double now);

/* Notes that the node has the block on its best chain, which makes it accepted or confirmed. */
void block_store_confirm(struct block_store *store, const struct block_node *node,
                         struct found_block *block, uint32_t height, uint32_t confirmations,
                         double now);

/* Takes a copy of a stored block, unless it is in memory. The tallies count it already. */
void block_store_load(struct block_store *store, const struct found_block *stored, double now);

void block_store_attach(struct block_store *store, struct block_node *node);
void block_store_detach(struct block_store *store, struct block_node *node);

/* Whether the block was mined for this node: one of its name or URL, and of its chain. */
bool block_node_owns(const struct block_node *node, const struct found_block *block);

/* The one node that is to send or follow the block now: its own, or else another that may be of its
 * chain. Returns NULL if there is none that has not passed it over. */
const struct block_node *block_store_node_for(const struct block_store *store,
                                              const struct found_block *block);

/* Leaves the block to the other nodes, and returns whether there is one. Once every node has tried
 * it, each may try again. */
bool block_store_pass_over(const struct block_store *store, const struct block_node *node,
                           struct found_block *block);

/* Whether the block is waiting, and may be sent now. A block of ours goes after its parent. */
bool block_store_is_ready(const struct block_store *store, const struct found_block *block,
                          double now);

/* Has the block sent, if it is ready. */
void block_store_offer(struct block_store *store, struct found_block *block, double now);

/* Has the blocks that are ready sent. Call it about ten times a second, during a stop too. */
void block_store_tick(struct block_store *store, double now);

void block_store_free(struct block_store *store);
