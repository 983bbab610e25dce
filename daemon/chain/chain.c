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

unsigned chain_rpc_port_beside(unsigned peer_port)
{
    for (const struct chain *chain = chains; chain->name; chain++)
        for (size_t i = 0; i < CHAIN_MAX_NETWORKS; i++)
            if (chain->networks[i].peer_port == peer_port)
                return chain->networks[i].rpc_port;
    return 0;
}

static bool is_main(const char *network)
{
    return strncmp(network, "main", 4) == 0; /* btcd says "mainnet" */
}

/* Returns the chain's network that has the node's genesis block, and its landmark if it has one. */
static const struct chain_network *network_of(const struct chain *chain,
                                              const struct chain_evidence *evidence)
{
    for (const struct chain_network *network = chain->networks;
         network < chain->networks + CHAIN_MAX_NETWORKS; network++)
        if (network->genesis && strcmp(network->genesis, evidence->genesis) == 0 &&
            (!network->landmark || strcmp(network->landmark, evidence->landmarks[0]) == 0 ||
             strcmp(network->landmark, evidence->landmarks[1]) == 0))
            return network;
    return NULL;
}

static bool has_own_agent(const struct chain *chain, const char *agent)
{
    for (size_t i = 0; i < CHAIN_MAX_AGENTS && chain->agents[i]; i++)
        if (strstr(agent, chain->agents[i]))
            return true;
    return false;
}

/* How well the evidence fits a row, from the worst to the best. */
enum fit {
    FIT_NONE,
    FIT_GENESIS, /* and the user agent does not speak against it */
    FIT_METHOD,
    FIT_AGENT, /* and, on a main network, the genesis block does not speak against it */
    FIT_LANDMARK,
};

static enum fit fit_of(const struct chain *chain, const struct chain_evidence *evidence)
{
    const struct chain_network *network = network_of(chain, evidence);
    const char *agent = evidence->agent;
    if (network && network->landmark)
        return FIT_LANDMARK;
    if (has_own_agent(chain, agent))
        return network || !*evidence->genesis || !is_main(evidence->network) ? FIT_AGENT : FIT_NONE;
    if (evidence->knows_method_of == chain)
        return FIT_METHOD;
    bool is_core = strstr(agent, "/Satoshi:") || strstr(agent, "/btcd:");
    return network && (!*agent || chain->has_any_agent || (is_core && !chain->agents[0]))
               ? FIT_GENESIS
               : FIT_NONE;
}

/* Where two rows fit equally well, we do not know the chain. */
static const struct chain *recognize(const struct chain_evidence *evidence)
{
    const struct chain *found = &chain_unknown;
    enum fit best = FIT_NONE;
    for (const struct chain *chain = chains; chain->name; chain++) {
        enum fit fit = fit_of(chain, evidence);
        if (fit >= best)
            found = fit > best ? chain : &chain_unknown;
        best = fit > best ? fit : best;
    }
    return found;
}

bool chain_needs_methods_tried(const struct chain_evidence *evidence)
{
    return recognize(evidence) == bitcoin && fit_of(bitcoin, evidence) == FIT_GENESIS;
}

const struct chain_refusal *chain_refusal_for(const struct chain_evidence *evidence)
{
    for (const struct chain_refusal *refusal = chain_refusals; refusal->genesis; refusal++)
        if (strcmp(evidence->genesis, refusal->genesis) == 0 &&
            strstr(evidence->agent, refusal->agent))
            return refusal;
    return NULL;
}

bool chain_identify(struct chain_identity *out, const struct chain_evidence *evidence,
                    const char *name, struct error *error)
{
    const struct chain_network *wanted = bitcoin_test_network(name);
    const struct chain *found = recognize(evidence), *named = wanted ? bitcoin : chain_named(name);
    const struct chain_network *network = network_of(found, evidence);
    out->chain = named == &chain_unknown ? found : named;
    memcpy(out->genesis, evidence->genesis, sizeof out->genesis);
    snprintf(out->network, sizeof out->network, "%s",
             *evidence->network || !network ? evidence->network : network->name);

    /* Forks keep Bitcoin's test networks, so those are no proof against the user's word. */
    bool is_other_chain =
        found != out->chain && found != &chain_unknown && !chain_needs_methods_tried(evidence);
    bool is_other_network = wanted && network && network != wanted;
    return (!is_other_chain && !is_other_network) ||
           error_set(error, "chain is \"%s\", but the node is on %s (%s)", name, found->title,
                     out->network);
}

bool chain_is_test(const struct chain_identity *identity)
{
    return *identity->network && !is_main(identity->network);
}

uint32_t chain_mature_confirmations(const struct chain_identity *identity)
{
    const struct chain *chain = identity->chain;
    return 1 + (chain_is_test(identity) && chain->test_maturity ? chain->test_maturity
                                                                : chain->maturity);
}

struct chain_amount chain_amount(const struct chain_identity *identity, uint64_t units)
{
    const struct chain *chain = identity->chain;
    bool is_test = chain_is_test(identity);
    char digits[24];
    int decimals = (int)chain->decimals;
    int whole = snprintf(digits, sizeof digits, "%0*" PRIu64, decimals + 1, units) - decimals;
    while (decimals && digits[whole + decimals - 1] == '0')
        decimals--;
    struct chain_amount out;
    snprintf(out.text, sizeof out.text, "%.*s%s%.*s %s%s%s", whole, digits, decimals ? "." : "",
             decimals, digits + whole, is_test ? identity->network : "", is_test ? " " : "",
             *chain->coin ? chain->coin : "units");
    return out;
}
