/* One attempt to work with a node: replies and the time in, requests and jobs out. It finds out the
 * node's chain, sends and follows blocks, and mines on templates, or on getwork where the server
 * knows none. */
#pragma once

#include "daemon/sources/node/rpc.h"
#include "daemon/sources/source.h"

/* These are as in struct source_type. Only getwork has shares to submit. */
struct node_session *node_session_open(const struct source_setup *setup, struct rpc_client client);
void node_session_submit(struct node_session *session, const struct share *share);
void node_session_tick(struct node_session *session, double hashrate, double now);
void node_session_close(struct node_session *session);
void node_session_forget(void *reconnect_state);
