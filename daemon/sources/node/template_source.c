#include "daemon/sources/node/template_source.h"

#include "common/memory.h"
#include "daemon/chain/signet.h"
#include "daemon/sources/node/preflight.h"
#include "daemon/sources/node/sync_check.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Seconds between templates on a still tip, which bring new transactions and a new time. */
    REFRESH = 20,
    /* The same on eCash, where the real-time target eases by the second, and where the staker to be
     * paid is named some seconds after a tip. */
    REFRESH_WITH_REAL_TIME_TARGET = 2,
    /* Seconds for which a block of ours may await its verdict before another pool is mined. */
    VERDICT_TIME = 2,
    /* On a chain that moves faster than we can propose, we mine unchecked after this many tries. */
    MAX_PROPOSALS = 8,
};

/* Seconds between two questions for the tip, and between templates where the tip cannot be asked
 * for. With a tick and a reply, either brings a new tip to the devices within a second. */
static const double poll_interval = 0.25, blind_refresh = 0.7;

enum offering {
    OFFER_NOTHING,
    OFFER_REST, /* no job, though all is well */
    OFFER_JOB,
};

struct template_source {
    struct node *node;
    const struct pool_config *config;
    struct template_recipe recipe;
    /* The first is for each step of the start, and then for templates. */
    struct rpc_call *step, *poll, *signing;
    struct sync_check sync_check;

    bool is_unknown, is_mining, is_checked, lacks_poll;
    bool has_refused_rolling; /* in a proposal */
    unsigned proposals;

    struct block_template *template; /* the latest */
    struct job *job;                 /* made from it; NULL while it is being signed */
    uint64_t tokens;
    uint8_t extranonce[COINBASE_EXTRANONCE_SIZE]; /* that is being signed */
    enum offering offered;
    double template_came, tip_came, polled_at, signed_at, wanted_at;
};

static bool rolls_on_trial(const struct template_source *source)
{
    return source->config->version_rolling == CHOICE_AUTO &&
           source->recipe.identity.chain->rolling == CHAIN_ROLLS_IF_PROPOSED;
}

static uint32_t choose_mask(const struct template_source *source)
{
    const struct block_template *template = source->template;
    bool rolls = source->config->version_rolling == CHOICE_ON;
    if (rolls_on_trial(source))
        rolls = template->has_plain_version && !source->has_refused_rolling &&
                (source->is_checked || !source->is_mining);
    else if (source->config->version_rolling == CHOICE_AUTO) /* BIP 9's versions begin with 001 */
        rolls = source->recipe.identity.chain->rolling == CHAIN_ROLLS &&
                template->job.version >> 29 == 1;
    return rolls && !signet_needs_signature(template) ? template->job.version_mask : 0;
}

/* A template must have come since, so that a paced block's own time keeps the interval too. */
static double rest_ends(const struct template_source *source)
{
    return source->tip_came + source->config->block_interval;
}

static void publish(struct template_source *source, bool has_news, double now)
{
    const struct node *node = source->node;
    if (node->is_ending || !source->is_mining)
        return;
    enum offering offer = source->template_came < rest_ends(source) ? OFFER_REST : OFFER_JOB;
    if (block_store_wants(node->setup.blocks, node->tip, now))
        source->wanted_at = now;
    else
        offer = now - source->wanted_at < VERDICT_TIME ? OFFER_REST : OFFER_NOTHING;
    if ((offer == source->offered && !has_news) || (offer == OFFER_JOB && !source->job))
        return;
    source->offered = offer;
    const struct source_listener *listener = &node->setup.listener;
    if (offer == OFFER_REST)
        listener->rest(listener->context, source->job);
    else
        listener->job(listener->context, offer == OFFER_JOB ? source->job : NULL, true);
}

/* Takes `job`. */
static void take_job(struct template_source *source, struct job *job, double now)
{
    free(source->job);
    source->job = job;
    job->token = ++source->tokens;
    job->version_mask = choose_mask(source);
    publish(source, true, now);
}

static void on_signed(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    const char *psbt = json_string_value(json_object_get(reply->result, "psbt"));
    struct job *job = NULL;
    if (reply->outcome == RPC_ANSWERED)
        job =
            signet_make_job(source->template, source->extranonce, psbt ? psbt : "", &reply->error);
    if (job)
        take_job(source, job, reply->now);
    else if (rpc_is_unserved(reply))
        node_give_up(source->node, reply);
    else /* The user may load or unlock the wallet at any moment, so this is soon tried again. */
        node_end(source->node, failure_make(FAILURE_NO_WORK, "load and unlock the wallet on the node", "the wallet \"%s\" did not sign: %s",
                 source->config->wallet, reply->error.message));
}

static void sign(struct template_source *source, double now)
{
    randombytes_buf(source->extranonce, sizeof source->extranonce);
    char *psbt = signet_make_psbt(source->template, source->extranonce);
    source->signed_at = now;
    node_call(source->node, &source->signing,
              (struct rpc_request){"walletprocesspsbt",
                                   memory_format("[\"%s\",true,\"ALL\"]", psbt),
                                   .is_optional = true, .wallet = source->config->wallet,
                                   .done = on_signed, .context = source});
    free(psbt);
}

static void make_job(struct template_source *source, double now)
{
    if (!signet_needs_signature(source->template)) {
        take_job(source, job_copy(&source->template->job), now);
        return;
    }
    free(source->job);
    source->job = NULL;
    sign(source, now);
}

static void on_tip_header(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    const json_t *time = json_object_get(reply->result, "time");
    if (json_is_integer(time))
        source->tip_came -= fmax(source->template->job.time - json_number_value(time), 0);
    publish(source, false, reply->now);
}

static void start_mining(struct template_source *source, double now)
{
    struct node *node = source->node;
    const struct source_listener *listener = &node->setup.listener;
    if (node->is_ending)
        return;
    listener->logged_in(listener->context);
    listener->facts(listener->context, &(struct node_facts){node->identity, source->is_checked});
    if (!source->is_checked)
        source_notice(listener, LOG_LEVEL_WARNING,
                      "the node has judged no proposal, so our blocks are unchecked until one is "
                      "found");
    if (*source->template->ignored_field)
        source_notice(listener, LOG_LEVEL_INFO,
                      "its template has the field \"%s\", which is taken to change no block",
                      source->template->ignored_field);
    source->is_mining = true;
    source->wanted_at = now;
    make_job(source, now);

    /* The first tip is older than our sight of it, which matters only for pacing. */
    char hash[HEX_SIZE(HASH_SIZE)];
    if (source->config->block_interval > 0)
        node_call(node, &source->poll,
                  (struct rpc_request){
                      "getblockheader", memory_format("[\"%s\"]", hex_encode_hash(hash, node->tip)),
                      .is_optional = true, .done = on_tip_header, .context = source});
}

static void ask_for_template(struct template_source *source)
{
    sync_check_start(&source->sync_check);
}

static void on_proposal(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    const char *fault;
    enum proposal_result result = preflight_read_proposal(reply, &fault);
    source->is_checked = result == PROPOSAL_PASSED;
    if (result == PROPOSAL_UNSERVED) {
        node_give_up(source->node, reply);
    } else if (result == PROPOSAL_PASSED) {
        start_mining(source, reply->now);
    } else if (result == PROPOSAL_OUTDATED) {
        ask_for_template(source);
    } else if (rolls_on_trial(source) && choose_mask(source)) {
        source->has_refused_rolling = true;
        source->proposals = 0;
        ask_for_template(source);
    } else {
        node_end(source->node, failure_make(FAILURE_BLOCKS_REFUSED, NULL, "the node would reject our blocks (%s); its chain has rules that hashwarp does "
"not know", fault));
    }
}

static void take_template(struct template_source *source, struct block_template *template,
                          double now)
{
    struct node *node = source->node;
    if (!node->has_tip || memcmp(node->tip, template->job.previous_hash, HASH_SIZE) != 0)
        source->tip_came = now;
    node->has_tip = true;
    memcpy(node->tip, template->job.previous_hash, HASH_SIZE);
    node->tip_height = template->plan.height - 1;
    if (source->template)
        job_context_release(&source->template->context);
    source->template = template;
    source->template_came = now;
    node_cancel(node, &source->signing);

    if (source->is_mining) {
        make_job(source, now);
    } else if (template->takes_proposals && source->proposals++ < MAX_PROPOSALS) {
        struct rpc_request request = preflight_proposal_request(template, choose_mask(source));
        request.done = on_proposal;
        request.context = source;
        node_call(node, &source->step, request);
    } else {
        start_mining(source, now);
    }
}

static void on_template(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    if (reply->outcome == RPC_UNKNOWN_METHOD && !source->template) {
        source->is_unknown = true;
    } else if (reply->outcome != RPC_ANSWERED) {
        node_give_up(source->node, reply);
    } else if (!source->recipe.script.size) {
        node_end(source->node, failure_make(FAILURE_SETTING, NULL,
                 *source->config->payout_address
                     ? "the node does not tell which script pays payout_address"
                     : "mining against a node needs payout_address (or --coinbase-addr)"));
    } else if (signet_needs_signature(reply->digest) && !*source->config->wallet) {
        node_end(source->node, failure_make(FAILURE_SETTING, "set wallet to the node's wallet that has the key, or run Bitcoin Core's signet miner with --grind-cmd=\"hashwarp grind\"", "this signet's blocks need a signature"));
    } else {
        take_template(source, reply->digest, reply->now);
        reply->digest = NULL;
    }
}

static void *digest_template(const json_t *result, struct template_json json, const void *recipe,
                             struct error *error)
{
    return template_read(result, json, recipe, error);
}

static void on_synced(void *context, double now)
{
    (void)now;
    struct template_source *source = context;
    json_t *params =
        json_pack("[{s[ss] s[sss]} s*]", "rules", "segwit", "signet", "capabilities",
                  "coinbasevalue", "proposal", "workid", source->recipe.identity.chain->algorithm);
    node_call(source->node, &source->step,
              (struct rpc_request){"getblocktemplate", rpc_params(params),
                                   .digest = digest_template, .argument = &source->recipe,
                                   .argument_size = sizeof source->recipe, .done = on_template,
                                   .context = source});
}

static void on_poll(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    const char *text = json_string_value(reply->result);
    uint8_t tip[HASH_SIZE];
    if (reply->outcome == RPC_BUSY && !reply->code)
        return; /* Its queue is full, which does not make our job any worse. */
    if (rpc_is_unserved(reply))
        node_give_up(source->node, reply);
    else if (!text || !hex_decode_hash(tip, text))
        source->lacks_poll = true;
    else if (!source->step && memcmp(tip, source->node->tip, HASH_SIZE) != 0)
        ask_for_template(source);
}

static void on_address(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    if (preflight_read_address(&source->recipe.script, source->node, reply))
        ask_for_template(source);
}

struct template_source *template_source_open(struct node *node)
{
    struct template_source *source = memory_new(sizeof *source);
    const struct pool_config *config = source->config = node->setup.config;
    source->node = node;
    source->sync_check = (struct sync_check){node, &source->step, on_synced, .context = source};
    source->recipe.identity = node->identity;
    memcpy(source->recipe.node_url, config->url.text, sizeof source->recipe.node_url);
    memcpy(source->recipe.tag, config->coinbase_tag, sizeof source->recipe.tag);
    /* A getwork server needs no address, so its lack is a fault only once a template has come. */
    if (*config->payout_address) {
        struct rpc_request request = preflight_address_request(node);
        request.done = on_address;
        request.context = source;
        node_call(node, &source->step, request);
    } else {
        ask_for_template(source);
    }
    return source;
}

static bool needs_template(const struct template_source *source, double now)
{
    double interval = source->lacks_poll ? blind_refresh
                      : source->recipe.identity.chain->has_real_time_target
                          ? REFRESH_WITH_REAL_TIME_TARGET
                          : REFRESH;
    /* A third leaves time for one template to be late. */
    return now - source->template_came >= fmin(interval, source->node->setup.job_timeout / 3) ||
           (source->template_came < rest_ends(source) && now >= rest_ends(source));
}

void template_source_tick(struct template_source *source, double hashrate, double now)
{
    if (!source->is_mining)
        return;
    if (!source->step && needs_template(source, now))
        ask_for_template(source);
    if (!source->poll && !source->lacks_poll && now - source->polled_at >= poll_interval) {
        source->polled_at = now;
        node_call(source->node, &source->poll,
                  (struct rpc_request){"getbestblockhash", .is_optional = true, .is_poll = true,
                                       .done = on_poll, .context = source});
    }
    /* A signature is good for 2^32 nonces. The next is asked for when half of them are used. */
    if (signet_needs_signature(source->template) && source->offered == OFFER_JOB &&
        !source->signing && (now - source->signed_at) * hashrate >= 0x1p31)
        sign(source, now);
    publish(source, false, now);
}

void template_source_offer(struct template_source *source, double now)
{
    publish(source, false, now);
}

/* A request that is under way is replaced, since its answer may be from before the verdict. */
void template_source_refresh(struct template_source *source)
{
    if (source->is_mining && !source->node->is_ending)
        ask_for_template(source);
}

bool template_source_is_unknown(const struct template_source *source)
{
    return source->is_unknown;
}

void template_source_close(struct template_source *source)
{
    node_cancel(source->node, &source->step);
    node_cancel(source->node, &source->poll);
    node_cancel(source->node, &source->signing);
    if (source->template)
        job_context_release(&source->template->context);
    free(source->job);
    free(source);
}
