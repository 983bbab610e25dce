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
    if (!node->is_ending || node->has_ended || node->entry.submissions)
        return;
    node->has_ended = true;
    node->setup.listener.ended(node->setup.listener.context, &node->failure, "");
}

void node_end(struct node *node, struct failure failure)
{
    if (node->is_ending)
        return;
    node->is_ending = true;
    node->failure = failure;
    if (node->entry.submissions)
        node->setup.listener.job(node->setup.listener.context, NULL, false);
    node_finish_ending(node);
}

void node_end_at_once(struct node *node, struct failure failure)
{
    if (node->has_ended)
        return;
    node->is_ending = node->has_ended = true;
    node->setup.listener.ended(node->setup.listener.context, &failure, "");
}

void node_give_up(struct node *node, const struct rpc_reply *reply)
{
    static const struct {
        long code;
        enum failure_cause cause;
        const char *explanation;
    } explanations[] = {
        {RPC_CODE_NO_PEERS, FAILURE_NO_WORK,
         "the node has no peers, and gives no work until it has one: "},
        {RPC_CODE_SYNCING, FAILURE_CATCHING_UP,
         "the node is still syncing, and gives no work until that is done: "},
        {RPC_CODE_WARMING_UP, FAILURE_CATCHING_UP, "the node is still starting: "},
    };
    const char *words = reply->error.message, *lead = "";
    enum failure_cause cause =
        reply->outcome == RPC_UNREACHABLE ? FAILURE_UNREACHABLE : FAILURE_NO_WORK;
    for (size_t i = 0; i < COUNT_OF(explanations); i++) {
        if (reply->code == explanations[i].code) {
            cause = explanations[i].cause;
            lead = explanations[i].explanation;
        }
    }

    /* A node writes a new cookie each time it starts, so that is soon worth another try. */
    if (reply->outcome == RPC_DENIED && config_uses_cookie(node->setup.config))
        node_end(node, failure_make(FAILURE_NO_WORK, NULL,
                                    "the node refused the cookie (%s); reading it again", words));
    else if (reply->outcome == RPC_DENIED)
        node_end(node,
                 failure_make(FAILURE_LOGIN, "check the user, the password and its rpcallowip",
                              "the node refused the log-in (%s)", words));
    else
        node_end(node, failure_make(cause, NULL, "%s%s", lead, words));
}
