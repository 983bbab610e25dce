#include "daemon/sources/node/preflight.h"

#include "common/memory.h"
#include "daemon/chain/block.h"
#include "daemon/chain/signet.h"
#include "daemon/sources/node/pacing.h"

#include <stdlib.h>
#include <string.h>

struct rpc_request preflight_address_request(const struct node *node)
{
    return (struct rpc_request){
        .method = "validateaddress",
        .params = rpc_params(json_pack("[s]", node->setup.config->payout_address))};
}

bool preflight_read_address(struct output_script *out, struct node *node,
                            const struct rpc_reply *reply)
{
    const char *address = node->setup.config->payout_address;
    if (reply->outcome != RPC_ANSWERED && reply->outcome != RPC_UNKNOWN_METHOD) {
        node_give_up(node, reply);
        return false;
    }
    if (reply->result && !json_is_true(json_object_get(reply->result, "isvalid"))) {
        node_end(node, failure_make(
                           FAILURE_SETTING,
                           "look for a typing error, and check that the address is of this chain",
                           "the node calls payout_address %s invalid", address));
        return false;
    }
    /* btcd and old nodes judge an address, but do not give its script. */
    const char *hex = json_string_value(json_object_get(reply->result, "scriptPubKey"));
    if (hex ? !hex_decode(out->bytes, sizeof out->bytes, &out->size, hex)
            : !reply->result || !script_from_address(out, address))
        out->size = 0;
    return true;
}

struct failure preflight_check_settings(const struct node *node,
                                        const struct block_template *template)
{
    const struct pool_config *config = node->setup.config;
    if (!*config->payout_address)
        return failure_make(FAILURE_SETTING, "set it to an address of yours on this chain",
                            "mining against a node needs payout_address (or --coinbase-addr)");
    if (!template->recipe.script.size)
        return failure_make(FAILURE_SETTING, "try an address of another kind, such as a segwit one",
                            "the node does not tell which script pays payout_address");
    if (signet_needs_signature(template) && !*config->wallet)
        return failure_make(
            FAILURE_SETTING,
            "set wallet to the node's wallet that has the key, or run Bitcoin Core's "
            "signet miner with --grind-cmd=\"hashwarp grind\"",
            "this signet's blocks need a signature");
    return pacing_check(node);
}

struct rpc_request preflight_proposal_request(const struct block_template *template,
                                              uint32_t rolled)
{
    struct job job = template->job;
    job.version |= rolled;
    uint8_t header[HEADER_SIZE], extranonce[JOB_MAX_EXTRANONCE] = {0};
    job_header(header, &job, extranonce);
    char *block = block_serialize(&job, header, extranonce);
    json_t *rest = json_pack("{ss s[ss] ss*}", "mode", "proposal", "rules", "segwit", "signet",
                             "workid", *template->work_id ? template->work_id : NULL);
    /* The block is put in as text, since jansson writes a string a byte at a time. */
    char *members = json_dumps(rest, JSON_COMPACT | JSON_EMBED);
    char *front = memory_format("[{%s,\"data\":\"", members);
    char *params = rpc_wrap(front, block, "\"}]");
    json_decref(rest);
    free(members);
    free(front);
    return (struct rpc_request){.method = "getblocktemplate", .params = params};
}

enum proposal_result preflight_read_proposal(const struct rpc_reply *reply, const char **fault)
{
    if (rpc_is_unserved(reply))
        return PROPOSAL_UNSERVED;
    /* BIP 23: the reason comes alone, or in a template of the changes needed. */
    const json_t *result = reply->result;
    *fault = reply->outcome != RPC_ANSWERED ? reply->error.message
             : json_is_false(result)
                 ? "no reason given"
                 : json_string_value(
                       json_is_object(result) ? json_object_get(result, "reject-reason") : result);
    if (!*fault)
        return PROPOSAL_PASSED;
    return strstr(*fault, "prevblk") || strstr(*fault, "inconclusive") ? PROPOSAL_OUTDATED
                                                                       : PROPOSAL_FAILED;
}
