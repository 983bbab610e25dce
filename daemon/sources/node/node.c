#include "daemon/sources/node/node.h"

#include "common/memory.h"

void node_call(const struct node *node, struct rpc_call **slot, struct rpc_request request)
{
    node_cancel(node, slot);
    node->client.start(node->client.context, slot, &request);
}

void node_cancel(const struct node *node, struct rpc_call **slot)
{
    if (*slot)
        node->client.cancel(slot);
}

void node_finish_ending(struct node *node)
{
    if (!node->is_ending || node->has_ended || node->submissions)
        return;
    node->has_ended = true;
    source_end(&node->setup.listener, node->how, "%s", node->reason.message);
}

void node_end(struct node *node, enum source_end how, const char *format, ...)
{
    if (node->is_ending)
        return;
    FORMAT_ARGUMENTS(node->reason.message, format);
    node->is_ending = true;
    node->how = how;
    if (node->submissions)
        node->setup.listener.job(node->setup.listener.context, NULL, false);
    node_finish_ending(node);
}

void node_end_at_once(struct node *node, const char *format, ...)
{
    if (node->has_ended)
        return;
    FORMAT_ARGUMENTS(node->reason.message, format);
    node->is_ending = node->has_ended = true;
    source_end(&node->setup.listener, SOURCE_FAULTY, "%s", node->reason.message);
}

void node_give_up(struct node *node, const struct rpc_reply *reply)
{
    static const struct {
        long code;
        const char *explanation;
    } explanations[] = {
        {RPC_CODE_NO_PEERS, "the node has no peers, and gives no work until it has one: "},
        {RPC_CODE_SYNCING, "the node is still syncing, and gives no work until that is done: "},
        {RPC_CODE_WARMING_UP, "the node is still starting: "},
    };
    const char *words = reply->error.message, *lead = "";
    for (size_t i = 0; i < COUNT_OF(explanations); i++)
        if (reply->code == explanations[i].code)
            lead = explanations[i].explanation;

    /* A node writes a new cookie each time it starts, so that is soon worth another try. */
    if (reply->outcome == RPC_DENIED && config_uses_cookie(node->setup.config))
        node_end(node, SOURCE_FAULTY, "the node refused the cookie (%s); reading it again", words);
    else if (reply->outcome == RPC_DENIED)
        node_end(node, SOURCE_REFUSED,
                 "the node refused the log-in (%s); check the user, the password and its "
                 "rpcallowip",
                 words);
    else
        node_end(node, reply->outcome == RPC_UNREACHABLE ? SOURCE_UNREACHABLE : SOURCE_FAULTY,
                 "%s%s", lead, words);
}
