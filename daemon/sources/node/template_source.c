#include "daemon/sources/node/template_source.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/chain/signet.h"
#include "daemon/sources/node/mempool_wait.h"
#include "daemon/sources/node/pacing.h"
#include "daemon/sources/node/preflight.h"
#include "daemon/sources/node/signer.h"
#include "daemon/sources/node/sync_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Seconds between templates on a still tip, which bring new transactions and a new time. */
    REFRESH = 20,
    /* The same on eCash, where the real-time target eases by the second, and where the staker to be
     * paid is named some seconds after a tip. */
    REFRESH_WITH_REAL_TIME_TARGET = 2,
    /* Seconds for which we may await a verdict, a template or a signature before another pool is
     * mined. */
    GRACE = 2,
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
    struct rpc_call *step; /* each step of the start, and then each towards a template */
    struct rpc_call *poll; /* for the tip */
    struct sync_check sync_check;
    struct pacing pacing;
    struct mempool_wait mempool_wait;
    struct signer signer;

    bool is_unknown, is_mining, is_checked, lacks_poll;
    bool is_checking_again;   /* because a template was behind the tip */
    bool has_refused_rolling; /* in a proposal */
    unsigned proposals;

    struct block_template *template; /* the latest */
    struct job *job;                 /* made from it; NULL while it is being signed */
    uint64_t tokens;
    enum offering offered;
    double asked_at, polled_at;
    double sound_at; /* when we last had a job, or a reason to rest */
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

static double rest_ends(const struct template_source *source)
{
    return pacing_rest_ends(&source->pacing, source->node);
}

static bool is_block_wanted(const struct template_source *source, double now)
{
    return block_store_wants(source->node->setup.blocks, source->node->tip, now);
}

/* A template must have come since the rest, so that a paced block's own time keeps the pace too. */
static bool is_template_current(const struct template_source *source)
{
    return memcmp(source->template->job.previous_hash, source->node->tip, HASH_SIZE) == 0 &&
           source->pacing.template_came >= rest_ends(source);
}

static enum offering choose_offer(struct template_source *source, double now)
{
    bool is_wanted = is_block_wanted(source, now);
    bool is_resting = now < rest_ends(source) || source->mempool_wait.is_waiting;
    if (is_wanted && (is_resting || (is_template_current(source) && source->job))) {
        source->sound_at = now;
        return is_resting ? OFFER_REST : OFFER_JOB;
    }
    if (now - source->sound_at >= GRACE)
        return OFFER_NOTHING;
    /* The last job stands while the next is on its way. */
    return is_wanted && source->offered == OFFER_JOB ? OFFER_JOB : OFFER_REST;
}

static void tell_facts(const struct template_source *source, double now)
{
    const struct node *node = source->node;
    const struct node_facts facts = {
        .identity = node->identity,
        .is_checked = source->is_checked,
        .hides_sync = node->forbids_chain_info && node->lacks_mempool_info,
        .height = node->tip_height + 1,
        .tip_age = now - source->pacing.tip_came,
        .block_interval = pacing_interval(&source->pacing, node),
        .rest_until = now < rest_ends(source) ? clock_unix() + rest_ends(source) - now : NAN,
        .is_unlimited = source->template->challenge_size && source->config->max_difficulty == 0 &&
                        node->identity.chain->has_bitcoin_retarget && !node->setup.blocks->goal,
    };
    node->setup.listener.facts(node->setup.listener.context, &facts);
}

static void publish(struct template_source *source, bool has_news, double now)
{
    const struct source_listener *listener = &source->node->setup.listener;
    if (source->node->is_ending || !source->tokens)
        return;
    tell_facts(source, now);
    enum offering offer = choose_offer(source, now);
    if (offer == source->offered && !has_news)
        return;
    source->offered = offer;
    if (offer == OFFER_REST)
        listener->rest(listener->context, source->job);
    else if (offer == OFFER_NOTHING || source->job)
        listener->job(listener->context, offer == OFFER_JOB ? source->job : NULL, true);
}

/* Takes `job`. */
static void take_job(void *context, struct job *job, double now)
{
    struct template_source *source = context;
    free(source->job);
    source->job = job;
    if (!source->tokens)
        source->sound_at = now;
    job->token = ++source->tokens;
    job->version_mask = choose_mask(source);
    publish(source, true, now);
}

/* A tip that has just come has a new template, and a search that is under way has begun already. */
static bool may_lack_transactions(const struct template_source *source)
{
    const struct node *node = source->node;
    return chain_is_test(&node->identity) && source->offered != OFFER_JOB &&
           is_template_current(source) &&
           (!source->pacing.has_seen_tip_come || pacing_interval(&source->pacing, node) > 0);
}

static void make_job(struct template_source *source, double now)
{
    if (may_lack_transactions(source))
        mempool_wait_weigh(&source->mempool_wait, source->node, source->template, now);
    else
        source->mempool_wait.is_waiting = false;
    if (!signet_needs_signature(source->template)) {
        take_job(source, job_copy(&source->template->job), now);
        return;
    }
    free(source->job);
    source->job = NULL;
    signer_set_template(&source->signer, source->template, now);
}

static void start_mining(struct template_source *source, double now)
{
    const struct source_listener *listener = &source->node->setup.listener;
    if (source->node->is_ending)
        return;
    listener->logged_in(listener->context);
    if (!source->is_checked)
        source_notice(listener, LOG_LEVEL_WARNING,
                      "the node has judged no proposal, so our blocks are unchecked until one is "
                      "found");
    if (*source->template->ignored_field)
        source_notice(listener, LOG_LEVEL_INFO,
                      "its template has the field \"%s\", which is taken to change no block",
                      source->template->ignored_field);
    source->is_mining = true;
    make_job(source, now);
}

/* Checks the node, and then asks for a template if one is of use. */
static void refresh(struct template_source *source)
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
        refresh(source);
    } else if (rolls_on_trial(source) && choose_mask(source)) {
        source->has_refused_rolling = true;
        source->proposals = 0;
        refresh(source);
    } else {
        node_end(source->node, failure_make(FAILURE_BLOCKS_REFUSED, NULL,
                                            "the node would reject our blocks (%s)", fault));
    }
}

static void take_template(struct template_source *source, struct block_template *template,
                          double now)
{
    pacing_note_template(&source->pacing, source->node, template, now);
    if (source->template)
        job_context_release(&source->template->context);
    source->template = template;

    if (source->is_mining) {
        make_job(source, now);
    } else if (template->takes_proposals && source->proposals++ < MAX_PROPOSALS) {
        struct rpc_request request = preflight_proposal_request(template, choose_mask(source));
        request.done = on_proposal;
        request.context = source;
        node_call(source->node, &source->step, request);
    } else {
        start_mining(source, now);
    }
}

static void on_template(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    if (reply->outcome == RPC_UNKNOWN_METHOD && !source->template) {
        source->is_unknown = true;
        return;
    }
    if (reply->outcome != RPC_ANSWERED) {
        node_give_up(source->node, reply);
        return;
    }
    const struct block_template *template = reply->digest;
    const struct node_report *report = &source->node->report;
    /* If the chain has gone back since the sync check, a reindex may have begun. One more check
     * settles that. */
    source->is_checking_again = !source->is_checking_again && report->has_tip &&
                                template->plan.height <= report->tip_height;
    if (source->is_checking_again) {
        refresh(source);
        return;
    }
    struct failure failure = preflight_check_settings(source->node, template);
    if (failure.cause) {
        node_end(source->node, failure);
        return;
    }
    take_template(source, reply->digest, reply->now);
    reply->digest = NULL;
}

static void *digest_template(const json_t *result, struct template_json json, const void *recipe,
                             struct error *error)
{
    return template_read(result, json, recipe, error);
}

/* One that will not be mined may get in the way of the next: see mempool_wait.h. */
static bool is_template_of_use(const struct template_source *source, double now)
{
    double rest = rest_ends(source) - now;
    return is_block_wanted(source, now) && (rest <= 0 || rest > MEMPOOL_WAIT_LONGEST);
}

static void on_synced(void *context, double now)
{
    struct template_source *source = context;
    struct node *node = source->node;
    source->asked_at = now;
    if (source->is_mining && node->report.has_tip) {
        pacing_note_tip(&source->pacing, node, node->report.tip, node->report.tip_height, now);
        if (!is_template_of_use(source, now)) {
            publish(source, true, now);
            return;
        }
    }
    json_t *params =
        json_pack("[{s[ss] s[sss]} s*]", "rules", "segwit", "signet", "capabilities",
                  "coinbasevalue", "proposal", "workid", node->identity.chain->algorithm);
    node_call(node, &source->step,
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
        refresh(source);
}

static void on_address(void *context, struct rpc_reply *reply)
{
    struct template_source *source = context;
    if (preflight_read_address(&source->recipe.script, source->node, reply))
        refresh(source);
}

struct template_source *template_source_open(struct node *node)
{
    struct template_source *source = memory_new(sizeof *source);
    const struct pool_config *config = source->config = node->setup.config;
    source->node = node;
    source->sync_check = (struct sync_check){node, &source->step, on_synced, .context = source};
    source->signer = (struct signer){node, take_job, .context = source};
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
        refresh(source);
    }
    return source;
}

static bool needs_refresh(const struct template_source *source, double now)
{
    double interval = source->lacks_poll || source->mempool_wait.is_waiting ? blind_refresh
                      : source->recipe.identity.chain->has_real_time_target
                          ? REFRESH_WITH_REAL_TIME_TARGET
                          : REFRESH;
    /* A third leaves time for one template to be late. */
    return now - source->asked_at >= fmin(interval, source->node->setup.job_timeout / 3) ||
           (!is_template_current(source) && now >= rest_ends(source) &&
            is_block_wanted(source, now));
}

void template_source_tick(struct template_source *source, double hashrate, double now)
{
    if (!source->is_mining)
        return;
    if (!source->step && needs_refresh(source, now))
        refresh(source);
    if (!source->poll && !source->lacks_poll && now - source->polled_at >= poll_interval) {
        source->polled_at = now;
        node_call(source->node, &source->poll,
                  (struct rpc_request){"getbestblockhash", .is_optional = true, .is_poll = true,
                                       .done = on_poll, .context = source});
    }
    signer_tick(&source->signer, source->offered == OFFER_JOB ? hashrate : 0, now);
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
        refresh(source);
}

bool template_source_is_unknown(const struct template_source *source)
{
    return source->is_unknown;
}

void template_source_close(struct template_source *source)
{
    node_cancel(source->node, &source->step);
    node_cancel(source->node, &source->poll);
    signer_close(&source->signer);
    if (source->template)
        job_context_release(&source->template->context);
    free(source->job);
    free(source);
}
