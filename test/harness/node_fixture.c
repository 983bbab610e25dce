#include "test/harness/node_fixture.h"

#include "common/memory.h"
#include "test/harness/unit.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CALLS = 4
};

static struct rpc_call {
    struct rpc_call **slot; /* NULL while the entry is free */
    struct rpc_request request;
} calls[MAX_CALLS];

static void start_call(void *context, struct rpc_call **slot, const struct rpc_request *request)
{
    (void)context;
    size_t i = 0;
    while (calls[i].slot)
        assert_true(++i < MAX_CALLS);
    calls[i] = (struct rpc_call){slot, *request};
    *slot = &calls[i];
}

static void cancel_call(struct rpc_call **slot)
{
    free((*slot)->request.params);
    (*slot)->slot = NULL;
    *slot = NULL;
}

static void answer(const struct node_fixture *fixture, struct rpc_call *call, double now)
{
    struct rpc_request request = call->request;
    char *result = fixture->result_of(request.method);
    struct rpc_reply reply = {.outcome = result ? RPC_ANSWERED : RPC_UNKNOWN_METHOD, .now = now};
    if (result) {
        char *body = rpc_wrap("{\"result\":", result, "}");
        rpc_read_reply(&reply, &request, 200, body, strlen(body));
        free(body);
    }
    cancel_call(call->slot);
    request.done(request.context, &reply);
    rpc_reply_clear(&reply);
}

static void on_logged_in(void *context)
{
    (void)context;
}

static void on_facts(void *context, const struct node_facts *facts)
{
    (void)context, (void)facts;
}

static void on_notice(void *context, enum log_level level, const char *text)
{
    (void)context, (void)level, (void)text;
}

static void on_ended(void *context, const struct failure *failure, const char *message)
{
    (void)context, (void)message;
    fail_msg("the source ended: %s", failure->reason);
}

void node_fixture_open(struct node_fixture *fixture)
{
    struct source_setup setup = {.config = &fixture->config,
                                 .blocks = &fixture->blocks,
                                 .job_timeout = 180,
                                 .reconnect_state = &fixture->memory,
                                 .listener = fixture->listener};
    setup.listener.logged_in = on_logged_in;
    setup.listener.facts = fixture->listener.facts ? fixture->listener.facts : on_facts;
    setup.listener.notice = on_notice;
    setup.listener.ended = on_ended;
    fixture->session =
        node_session_open(&setup, (struct rpc_client){NULL, start_call, cancel_call});
}

void node_fixture_step(struct node_fixture *fixture, double hashrate, double now)
{
    node_session_tick(fixture->session, hashrate, now);
    for (bool has_answered = true; has_answered;) {
        has_answered = false;
        for (size_t i = 0; i < MAX_CALLS; i++) {
            has_answered |= calls[i].slot != NULL;
            if (calls[i].slot)
                answer(fixture, &calls[i], now);
        }
    }
}

void node_fixture_close(struct node_fixture *fixture)
{
    node_session_close(fixture->session);
    node_session_forget(fixture->memory);
}
