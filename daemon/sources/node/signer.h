/* Has the node's wallet sign the headers of a signet's template.
 *
 * A call holds one of the node's few threads until the wallet answers, even after we have hung up.
 * So only one is ever outstanding: it is never cancelled, and it outlives its session. */
#pragma once

#include "daemon/chain/template.h"
#include "daemon/sources/node/node.h"

/* The owner sets the first three fields and zeroes the rest. */
struct signer {
    struct node *node;
    void (*signed_job)(void *context, struct job *job, double now); /* takes `job` */
    void *context;

    const struct block_template *template; /* NULL until there is one to sign */
    bool is_due;                           /* a signature is wanted, and has not been asked for */
    uint8_t extranonce[COINBASE_EXTRANONCE_SIZE]; /* that is being signed */
};

/* Signs `template` from now on, which stays valid until the next is given. */
void signer_set_template(struct signer *signer, const struct block_template *template, double now);

/* `hashrate` is that at which the signed job is being searched. It ends the source if the wallet
 * does not answer. */
void signer_tick(struct signer *signer, double hashrate, double now);

void signer_close(struct signer *signer);
