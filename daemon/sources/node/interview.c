#include "daemon/sources/node/interview.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/sources/node/refusal.h"
#include "daemon/sources/node/rejections.h"

#include <math.h>
#include <strings.h>

/* A node may know none of these. */
static const struct question {
    const char *method, *params;
    const char *key; /* of the answer within the result, or NULL */
    size_t offset, size;
} questions[] = {
#define EVIDENCE(field)                                                                            \
    offsetof(struct chain_evidence, field), sizeof(((struct chain_evidence *)0)->field)
    {"getnetworkinfo", "[]", "subversion", EVIDENCE(agent)},
    {"getblockchaininfo", "[]", "chain", EVIDENCE(network)},
    {"getmininginfo", "[]", "pow_algo", EVIDENCE(algorithm)},
    {"getblockhash", "[0]", NULL, EVIDENCE(genesis)},
    {"getblockhash", "[1]", NULL, EVIDENCE(landmarks[0])},
    {"getblockhash", "[840000]", NULL, EVIDENCE(landmarks[1])},
};

static void ask(struct interview *interview, const char *method, const char *params,
                void (*done)(void *context, struct rpc_reply *reply))
{
    node_call(interview->node, interview->slot,
              (struct rpc_request){method, memory_format("%s", params), .is_optional = true,
                                   .done = done, .context = interview});
}

/* Where we do not know how to ask a node for SHA-256d, that must be its default algorithm. Its
 * templates may not tell, and a proposal's work is not checked. */
static struct failure weigh_evidence(const struct interview *interview)
{
    const struct chain_evidence *evidence = &interview->evidence;
    const struct chain_refusal *refusal = chain_refusal_for(evidence);
    if (refusal)
        return failure_make(FAILURE_BLOCKS_REFUSED, refusal->advice, "%s", refusal->reason);
    if (*evidence->algorithm && strncasecmp(evidence->algorithm, "sha256", 6) != 0 &&
        !interview->node->identity.chain->algorithm)
        return failure_make(FAILURE_SETTING, "set algo=sha256d in the node's configuration",
                            "the node gives templates for %s", evidence->algorithm);
    if (interview->forbids_blocks)
        return refusal_of_method(interview->node, "submitblock");
    return rejections_lasting_failure(interview->node);
}

static void conclude(struct interview *interview, double now)
{
    struct node *node = interview->node;
    struct error error;
    if (!chain_identify(&node->identity, &interview->evidence, node->setup.config->chain, &error)) {
        node_end(node,
                 failure_make(FAILURE_SETTING, "fix the key or the URL", "%s", error.message));
        return;
    }
    interview->refusal = weigh_evidence(interview);
    interview->done(interview->context, now);
}

static void ask_next(struct interview *interview, double now);

static void on_answer(void *context, struct rpc_reply *reply)
{
    struct interview *interview = context;
    const struct question *question = &questions[interview->answers++];
    const char *text = json_string_value(
        question->key ? json_object_get(reply->result, question->key) : reply->result);
    text_copy((char *)&interview->evidence + question->offset, question->size, text ? text : "");
    if (node_is_served(interview->node, reply))
        ask_next(interview, reply->now);
}

/* The method was called without its parameters, so a node that knows it does nothing but object. */
static void on_own_method(void *context, struct rpc_reply *reply)
{
    struct interview *interview = context;
    if (reply->outcome == RPC_REFUSED)
        interview->evidence.knows_method_of = interview->candidate;
    interview->candidate++;
    if (node_is_served(interview->node, reply))
        ask_next(interview, reply->now);
}

static void ask_next(struct interview *interview, double now)
{
    while (interview->candidate->name && !interview->candidate->own_method)
        interview->candidate++;
    if (interview->answers < COUNT_OF(questions))
        ask(interview, questions[interview->answers].method, questions[interview->answers].params,
            on_answer);
    else if (interview->candidate->name && chain_needs_methods_tried(&interview->evidence))
        ask(interview, interview->candidate->own_method, "[]", on_own_method);
    else
        conclude(interview, now);
}

static void on_empty_block(void *context, struct rpc_reply *reply)
{
    struct interview *interview = context;
    if (!node_is_served(interview->node, reply))
        return;
    interview->forbids_blocks = reply->is_forbidden;
    ask_next(interview, reply->now);
}

/* No list of the methods for mining has this one, so it also shows that there is a whitelist. That
 * must allow submitblock, and we cannot wait for a block to find out. */
static void on_uptime(void *context, struct rpc_reply *reply)
{
    struct interview *interview = context;
    interview->node->started =
        json_is_number(reply->result) ? reply->now - json_number_value(reply->result) : NAN;
    if (reply->is_forbidden)
        ask(interview, "submitblock", "[\"\"]", on_empty_block);
    else if (node_is_served(interview->node, reply))
        ask_next(interview, reply->now);
}

void interview_start(struct interview *interview)
{
    interview->candidate = chains;
    ask(interview, "uptime", "[]", on_uptime);
}
