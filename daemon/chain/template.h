/* A reply to getblocktemplate (BIP 22, 23, 145) as a job, with a coinbase of our making. */
#pragma once

#include "config/url.h"
#include "daemon/chain/chain.h"
#include "daemon/chain/coinbase_plan.h"
#include "daemon/chain/template_fields.h"
#include "daemon/chain/template_json.h"
#include "daemon/mining/job.h"

enum {
    TEMPLATE_ID_SIZE = 256,
    TEMPLATE_MAX_CHALLENGE = 10000, /* bytes: the limit of any script */
};

/* What we bring to a template. It is plain data. */
struct template_recipe {
    struct chain_identity identity;
    char node_url[URL_TEXT_SIZE];
    struct output_script script; /* that pays the user */
    char tag[COINBASE_MAX_TAG + 1];
};

/* It is one allocation, which the jobs made from it share: see struct job_context. */
struct block_template {
    struct job_context context;
    struct template_recipe recipe;

    struct job job; /* its mask is what the template leaves free; whether to roll is not decided */
    bool has_plain_version; /* it is BIP 9's, with no bit that could name a chain or an algorithm */
    bool takes_proposals;
    char work_id[TEMPLATE_ID_SIZE];               /* to be returned with the block, or "" */
    char ignored_field[TEMPLATE_FIELD_NAME_SIZE]; /* one that is not understood, or "" */
    size_t challenge_size;                        /* a signet's; 0 elsewhere */
    uint8_t challenge[TEMPLATE_MAX_CHALLENGE];

    struct coinbase_plan plan;
    uint8_t coinbase[COINBASE_MAX_SIZE];
    size_t transaction_count;
    double fees;         /* of those, in the chain's smallest unit */
    char transactions[]; /* all but the coinbase, in hexadecimal */
};

/* `result` was parsed from `json`. It is safe in any thread. The caller gets the one reference. */
struct block_template *template_read(const json_t *result, struct template_json json,
                                     const struct template_recipe *recipe, struct error *error);

/* The template that `job` was made from, or NULL for a pool's job. */
static inline const struct block_template *template_of(const struct job *job)
{
    return (const struct block_template *)job->context;
}
