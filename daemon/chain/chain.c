#include "daemon/chain/chain.h"

#include <inttypes.h>
#include <string.h>

static const struct chain *const bitcoin = &chains[0];

const struct chain *chain_named(const char *name)
{
    for (const struct chain *chain = chains; chain->name; chain++)
        if (strcmp(chain->name, name) == 0)
            return chain;
    return &chain_unknown;
}

static const struct chain_network *bitcoin_test_network(const char *name)
{
    for (size_t i = 1; i < CHAIN_MAX_NETWORKS && bitcoin->networks[i].name; i++)
        if (strcmp(bitcoin->networks[i].name, name) == 0)
            return &bitcoin->networks[i];
    return NULL;
}

bool chain_check_name(const char *name, struct error *error)
{
    if (strcmp(name, "auto") == 0 || chain_named(name) != &chain_unknown ||
        bitcoin_test_network(name))
        return true;
    error_format(error, "there is no chain \"%s\"; write auto", name);
    for (const struct chain *chain = chains; chain->name; chain++)
        error_format(error, "%s, %s", error->message, chain->name);
    for (size_t i = 1; i < CHAIN_MAX_NETWORKS && bitcoin->networks[i].name; i++)
        error_format(error, "%s, %s", error->message, bitcoin->networks[i].name);
    return false;
}

static const struct chain_network *network_of(const struct chain *chain, const char *first_block)
{
    for (size_t i = 0; i < CHAIN_MAX_NETWORKS; i++)
        if (chain->networks[i].first_block &&
            strcmp(chain->networks[i].first_block, first_block) == 0)
            return &chain->networks[i];
    return NULL;
}

/* Several chains began as Bitcoin, so the user agent goes before the first block. */
static const struct chain *recognize(const struct chain_evidence *evidence)
{
    for (const struct chain *chain = chains; chain->name; chain++)
        for (size_t i = 0; i < CHAIN_MAX_AGENTS && chain->agents[i]; i++)
            if (strstr(evidence->agent, chain->agents[i]))
                return chain;
    if (evidence->knows_method_of)
        return evidence->knows_method_of;
    /* Core and Knots say "Satoshi", and btcd says nothing or its own name. */
    const char *agent = evidence->agent;
    bool may_be_bitcoin = !*agent || strstr(agent, "/Satoshi:") || strstr(agent, "/btcd:");
    for (const struct chain *chain = chains; chain->name; chain++)
        if (network_of(chain, evidence->first_block) && (chain != bitcoin || may_be_bitcoin))
            return chain;
    return &chain_unknown;
}

bool chain_looks_like_bitcoin(const struct chain_evidence *evidence)
{
    return recognize(evidence) == bitcoin;
}

bool chain_identify(struct chain_identity *out, const struct chain_evidence *evidence,
                    const char *name, struct error *error)
{
    const struct chain_network *wanted = bitcoin_test_network(name);
    const struct chain *found = recognize(evidence), *named = wanted ? bitcoin : chain_named(name);
    const struct chain_network *network = network_of(found, evidence->first_block);
    out->chain = named == &chain_unknown ? found : named;
    memcpy(out->first_block, evidence->first_block, sizeof out->first_block);
    snprintf(out->network, sizeof out->network, "%s",
             *evidence->network || !network ? evidence->network : network->name);

    /* Bitcoin's first blocks are no proof against a fork that the user has named. */
    bool is_other_chain = found != out->chain && found != &chain_unknown && found != bitcoin;
    bool is_other_network = wanted && network && network != wanted;
    return (!is_other_chain && !is_other_network) ||
           error_set(error, "chain is \"%s\", but the node is on %s (%s); fix the key or the URL",
                     name, found->title, out->network);
}

bool chain_is_test(const struct chain_identity *identity)
{
    return *identity->network && strncmp(identity->network, "main", 4) != 0;
}

uint32_t chain_mature_confirmations(const struct chain_identity *identity)
{
    const struct chain *chain = identity->chain;
    return 1 + (chain_is_test(identity) && chain->test_maturity ? chain->test_maturity
                                                                : chain->maturity);
}

struct units_text chain_amount(const struct chain *chain, uint64_t units)
{
    char digits[24];
    int decimals = (int)chain->decimals;
    int whole = snprintf(digits, sizeof digits, "%0*" PRIu64, decimals + 1, units) - decimals;
    while (decimals && digits[whole + decimals - 1] == '0')
        decimals--;
    struct units_text out;
    snprintf(out.text, sizeof out.text, "%.*s%s%.*s %s", whole, digits, decimals ? "." : "",
             decimals, digits + whole, *chain->coin ? chain->coin : "units");
    return out;
}
