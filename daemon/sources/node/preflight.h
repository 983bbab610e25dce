/* What is settled with a node before any work is spent on its templates: which script pays the
 * user, and whether the node would take the blocks that we build. */
#pragma once

#include "daemon/sources/node/node.h"

enum proposal_result {
    PROPOSAL_PASSED,
    PROPOSAL_OUTDATED, /* the tip has moved since its template, so it proves nothing */
    PROPOSAL_FAILED,
    PROPOSAL_UNSERVED,
};

/* Returns the request that asks about `payout_address`. The caller adds `done`. */
struct rpc_request preflight_address_request(const struct node *node);

/* Reads its reply into `out`, which stays empty if no script can be told. If the address is invalid
 * or the node fails, it ends the source and returns false. */
bool preflight_read_address(struct output_script *out, struct node *node,
                            const struct rpc_reply *reply);

/* Returns what in the pool's settings keeps us from mining this template, or a failure without a
 * cause. */
struct failure preflight_check_settings(const struct node *node,
                                        const struct block_template *template);

/* Returns the request that proposes the template's block (BIP 23), with the version bits in
 * `rolled` set. The caller adds `done`. */
struct rpc_request preflight_proposal_request(const struct block_template *template,
                                              uint32_t rolled);

/* Reads its reply. Where the proposal failed, `*fault` is the node's reason, within the reply. */
enum proposal_result preflight_read_proposal(const struct rpc_reply *reply, const char **fault);
