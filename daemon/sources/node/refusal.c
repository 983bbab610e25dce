#include "daemon/sources/node/refusal.h"

#include "common/memory.h"

#include <errno.h>

/* The URL's port is one on which nodes usually talk to each other. */
static bool blames_peer_port(const struct url *url, struct error *advice)
{
    unsigned rpc_port = chain_rpc_port_beside(url->port);
    if (rpc_port)
        error_format(advice,
                     "%u is usually a node's peer-to-peer port; give its RPC port, such as %u",
                     url->port, rpc_port);
    return rpc_port;
}

/* Bitcoin Core hangs up on a client outside rpcallowip, which always holds loopback. Its
 * peer-to-peer port hangs up too, or answers with the key of an encrypted connection. */
static struct failure explain_stranger(const struct url *url, enum rpc_breakdown breakdown)
{
    struct error advice;
    bool is_peer_port = blames_peer_port(url, &advice);
    if (!is_peer_port && breakdown == RPC_HUNG_UP && !url_is_loopback(url->host))
        return failure_make(FAILURE_CLOSED,
                            "add this machine's address to the node's rpcallowip, and check that "
                            "the URL has its RPC port",
                            "the node hung up without a reply");
    return failure_make(FAILURE_WRONG_SERVICE,
                        is_peer_port ? advice.message
                                     : "give the node's RPC port, not its peer-to-peer port; for a "
                                       "pool, write stratum+tcp://",
                        "what listens on port %u %s", url->port,
                        breakdown == RPC_HUNG_UP ? "hung up without a reply"
                                                 : "does not speak HTTP");
}

static struct failure explain_breakdown(const struct node *node, const struct rpc_reply *reply)
{
    const struct url *url = &node->setup.config->url;
    const char *words = reply->error.message;
    switch (reply->breakdown) {
    case RPC_NOT_LISTENING:
        return failure_make(
            FAILURE_UNREACHABLE,
            url_is_loopback(url->host)
                ? "the node needs server=1, and the URL needs its RPC port"
                : "the node needs server=1 and rpcbind, and the URL needs its RPC port",
            "%s", words);
    case RPC_HUNG_UP:
    case RPC_NOT_HTTP:
        if (!node->has_answered)
            return explain_stranger(url, reply->breakdown);
        break;
    case RPC_NO_TLS:
        return failure_make(FAILURE_WRONG_SERVICE,
                            "Bitcoin Core has no TLS, so write http:// for it", "%s", words);
    case RPC_UNTRUSTED:
        return failure_make(FAILURE_UNTRUSTED, reply->advice, "%s", words);
    case RPC_BROKEN:
        break;
    }
    return failure_make(FAILURE_UNREACHABLE, reply->advice, "%s", words);
}

/* Older releases of Core forbid every method to a client outside rpcallowip. */
struct failure refusal_of_method(const struct node *node, const char *method)
{
    const struct pool_config *config = node->setup.config;
    if (node->has_answered)
        return failure_make(FAILURE_FORBIDDEN, NULL, "the node forbids the call %s", method);
    const char *advice =
        config_uses_cookie(config)
            ? "once any user has an rpcwhitelist, the cookie may call nothing; set "
              "rpcwhitelistdefault=0 on the node, or log in as that user"
        : url_is_loopback(config->url.host)
            ? "give this user an rpcwhitelist with the methods for mining, and restart the node"
            : "add this machine's address to the node's rpcallowip, or give this user an "
              "rpcwhitelist with the methods for mining";
    return failure_make(FAILURE_FORBIDDEN, advice, "the node forbids every call (HTTP status 403)");
}

static struct failure explain_denial(const struct node *node, const struct rpc_reply *reply)
{
    if (reply->is_forbidden)
        return refusal_of_method(node, reply->method);
    /* A node writes a new cookie each time it starts, so the next attempt may well succeed. */
    if (config_uses_cookie(node->setup.config))
        return failure_make(FAILURE_COOKIE,
                            "check that the cookie is this node's; a node that has rpcpassword "
                            "writes none, and needs user and password",
                            "the node refused the cookie (%s)", reply->error.message);
    return failure_make(FAILURE_LOGIN,
                        "check user and password against the node's rpcauth, or its rpcuser and "
                        "rpcpassword",
                        "the node refused the log-in (%s)", reply->error.message);
}

static struct failure explain_error(const struct rpc_reply *reply)
{
    static const struct {
        long code;
        enum failure_cause cause;
        const char *lead, *advice;
    } errors[] = {
        {RPC_CODE_NO_PEERS, FAILURE_NO_PEERS,
         "the node has no peers, and gives no work until it has one", NULL},
        {RPC_CODE_SYNCING, FAILURE_CATCHING_UP,
         "the node is still syncing, and gives no work until that is done",
         "wait until it has caught up; if its chain is new or has stood still for a day, start it "
         "with a larger maxtipage"},
        {RPC_CODE_WARMING_UP, FAILURE_CATCHING_UP, "the node is still starting", NULL},
        {RPC_CODE_BAD_PARAMETER, FAILURE_BLOCKS_REFUSED,
         "the node demands something that hashwarp does not ask for", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (reply->code == errors[i].code)
            return failure_make(errors[i].cause, errors[i].advice, "%s: %s", errors[i].lead,
                                reply->error.message);
    const char *advice = reply->outcome != RPC_BUSY ? "the node's log may say more"
                         : reply->code ? "this release of the node has expired, so upgrade it"
                                       : "raise the node's rpcworkqueue, or give it fewer clients";
    return failure_make(FAILURE_NO_WORK, advice, "%s", reply->error.message);
}

struct failure refusal_of_reply(const struct node *node, const struct rpc_reply *reply)
{
    switch (reply->outcome) {
    case RPC_UNREACHABLE:
        return explain_breakdown(node, reply);
    case RPC_DENIED:
        return explain_denial(node, reply);
    case RPC_REFUSED:
    case RPC_BUSY:
        return explain_error(reply);
    case RPC_UNUSABLE:
        return failure_make(FAILURE_BLOCKS_REFUSED,
                            "if its chain needs that, mine it through a pool; --trace shows the "
                            "template",
                            "%s", reply->error.message);
    default:
        if (node->has_answered)
            return failure_make(FAILURE_PROTOCOL, NULL, "%s", reply->error.message);
        return failure_make(FAILURE_WRONG_SERVICE,
                            "give the node's RPC port, and no path after it; for a pool, write "
                            "stratum+tcp://",
                            "%s", reply->error.message);
    }
}

struct failure refusal_of_cookie(const struct pool_config *config, const char *reason, int cause)
{
    struct error advice;
    if (cause == EACCES)
        error_format(&advice, "start the node with rpccookieperms=group and add this user to its "
                              "group, or log in with user and password");
    else if (*config->cookie_file)
        error_format(&advice, "check the path, and that the node is running; a node that has "
                              "rpcpassword writes no cookie, and needs user and password");
    else if (!blames_peer_port(&config->url, &advice))
        error_format(&advice, "start the node, name its cookie with --cookie-file or cookie_file, "
                              "or give a user and a password");
    return failure_make(FAILURE_COOKIE, advice.message, "%s", reason);
}
