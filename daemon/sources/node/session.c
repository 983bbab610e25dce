#include "daemon/sources/node/session.h"

#include "common/memory.h"
#include "daemon/blocks/block_follower.h"
#include "daemon/blocks/block_submitter.h"
#include "daemon/sources/node/block_calls.h"
#include "daemon/sources/node/getwork.h"
#include "daemon/sources/node/interview.h"
#include "daemon/sources/node/rejections.h"
#include "daemon/sources/node/sync_check.h"
#include "daemon/sources/node/template_source.h"

#include <stdlib.h>

struct node_session {
    struct node node;

    struct rpc_call *question;
    struct sync_check sync_check;
    struct interview interview;
    bool is_identified;

    /* The first three are open together, and give way to the last. */
    struct block_submitter *submitter;
    struct block_follower *follower;
    struct template_source *templates;
    struct getwork *getwork;
};

static void on_wake(void *context, double now)
{
    struct node_session *session = context;
    if (!session->node.has_ended)
        block_submitter_send(session->submitter, now);
    node_finish_ending(&session->node);
    template_source_offer(session->templates, now);
}

static void on_judged(void *context, const struct found_block *block, const char *refusal)
{
    struct node_session *session = context;
    struct node *node = &session->node;
    /* A block from before a restart says nothing of those that we build now. */
    if (block->state == BLOCK_REJECTED && !block->is_from_earlier_run &&
        block_node_owns(&node->entry, block))
        rejections_note(node, refusal);
    else if (block->state == BLOCK_ACCEPTED)
        rejections_note_success(node);
    template_source_refresh(session->templates);
}

/* Mining waits for the blocks of earlier runs, so as not to compete with one of them. */
static void begin_once_ready(struct node_session *session, double now)
{
    struct node *node = &session->node;
    if (!session->is_identified || node->setup.blocks->is_loading)
        return;
    node->entry = (struct block_node){.config = node->setup.config,
                                      .identity = &node->identity,
                                      .calls = &node_block_calls,
                                      .context = session,
                                      .wake = on_wake,
                                      .judged = on_judged};
    block_store_attach(node->setup.blocks, &node->entry);
    session->submitter = block_submitter_open(node->setup.blocks, &node->entry);
    session->follower = block_follower_open(node->setup.blocks, &node->entry);
    block_submitter_send(session->submitter, now);
    session->templates = template_source_open(node);
    if (session->interview.refusal.cause)
        node_end(node, session->interview.refusal);
}

static void close_template_parts(struct node_session *session)
{
    block_store_detach(session->node.setup.blocks, &session->node.entry);
    template_source_close(session->templates);
    block_follower_close(session->follower);
    block_submitter_close(session->submitter);
    session->templates = NULL;
}

static void on_interviewed(void *context, double now)
{
    struct node_session *session = context;
    session->is_identified = true;
    begin_once_ready(session, now);
}

static void on_synced(void *context, double now)
{
    (void)now;
    struct node_session *session = context;
    session->interview =
        (struct interview){&session->node, &session->question, on_interviewed, .context = session};
    interview_start(&session->interview);
}

struct node_session *node_session_open(const struct source_setup *setup, struct rpc_client client)
{
    struct node_session *session = memory_new(sizeof *session);
    if (!*setup->reconnect_state)
        *setup->reconnect_state = memory_new(sizeof(struct node_memory));
    session->node.setup = *setup;
    session->node.memory = *setup->reconnect_state;
    session->node.client = client;
    session->sync_check =
        (struct sync_check){&session->node, &session->question, on_synced, .context = session};
    sync_check_start(&session->sync_check);
    return session;
}

void node_session_submit(struct node_session *session, const struct share *share)
{
    getwork_submit(session->getwork, share);
}

void node_session_tick(struct node_session *session, double hashrate, double now)
{
    struct node *node = &session->node;
    if (node->is_ending)
        return;
    if (session->getwork) {
        getwork_tick(session->getwork, hashrate, now);
    } else if (!session->templates) {
        begin_once_ready(session, now);
    } else if (template_source_is_unknown(session->templates)) {
        source_notice(&node->setup.listener, LOG_LEVEL_INFO,
                      "it does not know getblocktemplate; using getwork, where the server chooses "
                      "who is paid");
        close_template_parts(session);
        session->getwork = getwork_open(node);
    } else {
        if (node->has_tip)
            block_follower_tick(session->follower, node->tip, now);
        template_source_tick(session->templates, hashrate, now);
    }
}

void node_session_close(struct node_session *session)
{
    node_cancel(&session->node, &session->question);
    if (session->templates)
        close_template_parts(session);
    if (session->getwork)
        getwork_close(session->getwork);
    free(session);
}

void node_session_forget(void *reconnect_state)
{
    struct node_memory *memory = reconnect_state;
    if (memory->signing.call)
        memory->signing.cancel(&memory->signing.call);
    free(memory);
}
