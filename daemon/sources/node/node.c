#include "daemon/sources/node/node.h"

#include "daemon/sources/node/refusal.h"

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
    node_end(node, refusal_of_reply(node, reply));
}

bool node_is_served(struct node *node, const struct rpc_reply *reply)
{
    node->has_answered |= reply->outcome == RPC_ANSWERED || reply->code;
    if (rpc_is_unserved(reply))
        node_give_up(node, reply);
    return !rpc_is_unserved(reply);
}
