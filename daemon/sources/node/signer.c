#include "daemon/sources/node/signer.h"

#include "common/memory.h"
#include "daemon/chain/signet.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    /* Seconds. A wallet signs in milliseconds, and one with an external signer in a few seconds. */
    WALLET_TIMEOUT = 20
};

static void on_signed(void *context, struct rpc_reply *reply)
{
    struct node_memory *memory = context;
    struct signer *signer = memory->signing.signer;
    if (!signer)
        return;
    const char *psbt = json_string_value(json_object_get(reply->result, "psbt"));
    struct job *job = NULL;
    if (reply->outcome == RPC_ANSWERED)
        job =
            signet_make_job(signer->template, signer->extranonce, psbt ? psbt : "", &reply->error);
    if (job)
        signer->signed_job(signer->context, job, reply->now);
    else if (rpc_is_unserved(reply))
        node_give_up(signer->node, reply);
    else
        node_end(signer->node,
                 failure_make(FAILURE_WALLET, NULL, "the wallet \"%s\" did not sign: %s",
                              signer->node->setup.config->wallet, reply->error.message));
}

static void ask_if_due(struct signer *signer, double now)
{
    const struct node *node = signer->node;
    struct node_memory *memory = node->memory;
    if (!signer->is_due || memory->signing.call)
        return;
    signer->is_due = false;
    memory->signing.signer = signer;
    memory->signing.asked_at = now;
    memory->signing.cancel = node->client.cancel;
    randombytes_buf(signer->extranonce, sizeof signer->extranonce);
    char *psbt = signet_make_psbt(signer->template, signer->extranonce);
    node_call(node, &memory->signing.call,
              (struct rpc_request){"walletprocesspsbt",
                                   memory_format("[\"%s\",true,\"ALL\"]", psbt), .is_patient = true,
                                   .wallet = node->setup.config->wallet, .done = on_signed,
                                   .context = memory});
    free(psbt);
}

void signer_set_template(struct signer *signer, const struct block_template *template, double now)
{
    signer->template = template;
    signer->is_due = true;
    signer->node->memory->signing.signer = NULL; /* a reply to come is for the last template */
    ask_if_due(signer, now);
}

void signer_tick(struct signer *signer, double hashrate, double now)
{
    struct node *node = signer->node;
    if (!signer->template)
        return;
    double waited = now - node->memory->signing.asked_at;
    /* A signature is good for 2^32 nonces. The next is asked for when half of them are used. */
    if (!node->memory->signing.call)
        signer->is_due |= waited * hashrate >= 0x1p31;
    else if (waited >= WALLET_TIMEOUT)
        node_end(node,
                 failure_make(FAILURE_WALLET,
                              "see whether it waits for an external signer, or restart the node",
                              "the wallet \"%s\" has not answered for %.0f s",
                              node->setup.config->wallet, waited));
    ask_if_due(signer, now);
}

void signer_close(struct signer *signer)
{
    signer->node->memory->signing.signer = NULL;
}
