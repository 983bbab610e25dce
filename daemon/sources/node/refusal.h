/* The ways in which a node turns us away, each with its cause and what to do about it. */
#pragma once

#include "daemon/sources/node/node.h"

/* Explains a reply that is no answer. */
struct failure refusal_of_reply(const struct node *node, const struct rpc_reply *reply);

/* Explains that the node forbids us a method that we need. */
struct failure refusal_of_method(const struct node *node, const char *method);

/* Explains that no cookie could be found or read. `cause` is the errno of reading it, or 0. */
struct failure refusal_of_cookie(const struct pool_config *config, const char *reason, int cause);
