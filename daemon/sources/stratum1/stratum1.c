/* Stratum V1: the log-in, the methods that a pool calls, and shares. */
#include "common/bytes.h"
#include "common/memory.h"
#include "common/release.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "daemon/chain/payout.h"
#include "daemon/sources/pending.h"
#include "daemon/sources/stratum1/job_table.h"
#include "daemon/sources/stratum1/optional_requests.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* After so many rejections in a row that nothing else explains, version rolling is suspected.
     * It is well short of the 15 after which the pool would be left. */
    ROLLING_REJECTS = 5,
    /* Seconds that the log-in may wait for a device to be ready, where a suggestion precedes it. */
    RATE_WAIT = 3,
    CKPOOL_JOB_ID_LENGTH = 16,
};

/* Seconds. ckpool may mix up requests that arrive together, so the log-in waits for the reply to
 * the subscription; but only so long, since other pools answer the two together. */
static const double subscribe_wait = 0.5;

struct session {
    struct protocol_setup *setup;
    const struct source_listener *listener;
    struct messages messages;
    struct optional_requests optional;
    double opened, hashrate;
    bool is_over, is_reconnecting;
    bool is_subscribed, has_asked_to_log_in, is_authorized, is_logged_in;
    enum v1_server server;

    uint32_t asked_mask, granted_mask;
    bool is_rolling; /* it is negotiated, even if no bit is left */
    bool has_had_rolled_share;

    struct v1_extranonce extranonce; /* for the next job */
    struct v1_notify *early;         /* a job from before the log-in was complete */
    struct job_table jobs;
    struct pending pending;
    uint64_t next_id;
    uint64_t last_expired_id; /* a reply to a share up to this one may only be late */
    unsigned rejects_in_a_row;

    /* The job of which the pool has called every share stale since `disowned_at`, or 0. */
    uint64_t disowned_job;
    double disowned_at;
};

/* `message` is the pool's line that caused it, or "". */
static void end(struct session *session, struct failure failure, const char *message)
{
    session->is_over = true;
    session->listener->ended(session->listener->context, &failure, message);
}

/* Reports the line that is being handled. */
static void report_breach(const struct session *session, const char *reason)
{
    session->listener->breach(session->listener->context, reason, session->messages.line);
}

static void reconnect(struct session *session, const char *why)
{
    source_notice(session->listener, LOG_LEVEL_INFO, "%s", why);
    session->is_over = session->is_reconnecting = true;
    session->setup->reconnect(session->setup->context);
}

static uint32_t usable_mask(const struct session *session)
{
    return session->is_rolling ? session->asked_mask & session->granted_mask : 0;
}

/* Pools join a job's version and a share's bits in three ways: ckpool and DATUM by OR, public-pool
 * and btcpool by XOR, and Miningcore as BIP 310 says. The three agree only while the job's version
 * has no bit of the mask. If it has, we connect anew and ask for a mask without those bits.
 * node-stratum-pool and yiimp know no rolling, and the former never answers mining.configure. */
static void offer_job(struct session *session, bool is_fresh)
{
    struct job *job = session->jobs.job;
    if (!job)
        return;
    job->version_mask = usable_mask(session);
    if (job->version & job->version_mask) {
        session->setup->refused_bits |= job->version;
        reconnect(session, "its job's version overlaps the rolling mask; asking for another mask");
    } else {
        session->listener->job(session->listener->context, job, is_fresh);
    }
}

/* Frees `notify`. */
static void take_job(struct session *session, struct v1_notify *notify)
{
    if (session->server == V1_SERVER_LIKE_CKPOOL && strlen(notify->id) == CKPOOL_JOB_ID_LENGTH)
        session->jobs.rule = FALL_FROM_SECOND_JOB;
    job_table_add(&session->jobs, notify, &session->extranonce, ++session->setup->last_token);
    free(notify);
    if (optional_note_job(&session->optional))
        offer_job(session, true);
    else
        reconnect(session, "it works without version rolling; trying once more with it");
}

static void ask_to_log_in(struct session *session, double now)
{
    const struct pool_config *config = session->setup->config;
    if (session->has_asked_to_log_in ||
        !optional_before_login(&session->optional, session->hashrate,
                               now - session->opened >= RATE_WAIT, now))
        return;
    session->has_asked_to_log_in = true;
    messages_request(&session->messages, ID_AUTHORIZE, "mining.authorize",
                     json_pack("[ss]", config->user, *config->password ? config->password : "x"));
}

static void finish_log_in(struct session *session, double now)
{
    if (!session->is_subscribed || !session->is_authorized)
        return;
    session->is_logged_in = true;
    session->listener->logged_in(session->listener->context);
    optional_after_login(&session->optional, session->hashrate, now);
    if (session->early)
        take_job(session, session->early);
    session->early = NULL;
}

static void on_configured(struct session *session, const json_t *result)
{
    bool is_granted = json_is_true(json_object_get(result, "version-rolling"));
    if (!is_granted)
        session->asked_mask = 0;
    session->is_rolling =
        session->asked_mask &&
        v1_read_mask(&session->granted_mask, json_object_get(result, "version-rolling.mask"));
    if (session->asked_mask && !session->is_rolling)
        report_breach(session, "it grants version rolling without a mask (BIP 310)");
    offer_job(session, false);
}

static void on_subscribed(struct session *session, const json_t *message, double now)
{
    const json_t *result = json_object_get(message, "result");
    struct v1_problem problem;
    if (!json_is_array(result)) {
        end(session,
            failure_make(FAILURE_NO_WORK, NULL, "it refused the subscription: %s",
                         v1_read_reply(message, session->setup->config->password).reason.message),
            session->messages.line);
    } else if (!v1_read_extranonce(&session->extranonce, json_array_get(result, 1),
                                   json_array_get(result, 2), &problem)) {
        error_format(&problem.error, "in its subscription, %s", problem.error.message);
        if (!problem.is_over_limit)
            report_breach(session, problem.error.message);
        end(session, failure_make(FAILURE_PROTOCOL, NULL, "%s", problem.error.message), "");
    } else {
        session->is_subscribed = true;
        session->server = v1_read_server(json_array_get(result, 0));
        if (session->server == V1_SERVER_LIKE_YIIMP)
            session->setup->learnt->suggests_before_login = true;
        ask_to_log_in(session, now);
        finish_log_in(session, now);
    }
}

static void on_authorized(struct session *session, const json_t *message, double now)
{
    struct v1_reply reply = v1_read_reply(message, session->setup->config->password);
    session->is_authorized = reply.answer == V1_ACCEPTED;
    if (session->is_authorized)
        finish_log_in(session, now);
    else
        end(session,
            failure_make(FAILURE_LOGIN, payout_login_advice(session->setup->config),
                         "it refused the log-in: %s", reply.reason.message),
            session->messages.line);
}

static uint32_t rolled_bits(const struct job_entry *entry, const struct share *share)
{
    return bytes_load_le32(share->header + HEADER_VERSION) ^ entry->version;
}

/* A proxy may grant rolling and then drop the bits. A pool that keeps its own mask and yet follows
 * BIP 310 takes no share with bits at all, once a job's version overlaps that mask. */
static bool is_rolling_suspect(const struct session *session)
{
    return session->is_rolling && session->rejects_in_a_row >= ROLLING_REJECTS &&
           (!session->has_had_rolled_share || session->jobs.job->version & session->granted_mask);
}

static struct job_check job_check(const struct session *session)
{
    return (struct job_check){&session->jobs, job_table_has_ended};
}

/* A pool that has restarted behind a proxy keeps the connection, but has lost our session. If a new
 * log-in does not help, it is the log-in that the pool refuses. */
static void log_in_again(struct session *session, const char *reason)
{
    struct reconnect_state *learnt = session->setup->learnt;
    if (learnt->has_forgotten_us) {
        end(session,
            failure_make(FAILURE_LOGIN, payout_login_advice(session->setup->config),
                         "it takes the log-in, and then refuses shares for lack of one: %s",
                         reason),
            session->messages.line);
        return;
    }
    learnt->has_forgotten_us = true;
    reconnect(session, "it has forgotten our log-in; logging in again");
}

/* The pool calls shares of its latest job stale, and sends no other job. A new connection brings
 * one. If that does not help, the pool is left like any that rejects every share. */
static bool has_forgotten_job(const struct session *session, double now)
{
    return session->jobs.job && session->disowned_job == session->jobs.job->token &&
           now - session->disowned_at >= PENDING_JOB_WAIT &&
           !session->setup->learnt->has_forgotten_us;
}

static void learn_from(struct session *session, const struct share *share, enum v1_answer answer,
                       double now)
{
    const struct job_entry *entry = job_table_find(&session->jobs, share->token);
    if (answer == V1_ACCEPTED) {
        session->rejects_in_a_row = 0;
        session->disowned_job = 0;
        session->has_had_rolled_share |= entry && rolled_bits(entry, share);
        session->setup->learnt->has_forgotten_us = false;
    } else if (answer == V1_STALE) {
        session->rejects_in_a_row = 0;
        if (session->disowned_job != share->token)
            session->disowned_at = now;
        session->disowned_job = share->token;
    } else if (job_table_note_reject(&session->jobs, share)) {
        session->setup->learnt->fall_rule = session->jobs.rule;
        offer_job(session, false);
    } else {
        session->rejects_in_a_row++;
    }
    if (is_rolling_suspect(session)) {
        session->setup->refused_bits = UINT32_MAX;
        reconnect(session, "it rejects shares with a rolled version; trying without");
    }
}

static void on_verdict(struct session *session, uint64_t id, const json_t *message, double now)
{
    const struct pending_share *sent = pending_find(&session->pending, id);
    if (!sent) {
        if (id > session->last_expired_id)
            report_breach(session, "it has answered a share twice");
        return;
    }
    if (!json_object_get(message, "result") && !json_object_get(message, "error"))
        report_breach(session, "its reply has neither a result nor an error");
    struct share share = sent->share;
    struct v1_reply reply = v1_read_reply(message, session->setup->config->password);
    struct refusal refusal = {reply.reason.message, session->messages.line,
                              reply.answer == V1_STALE};
    if (reply.answer == V1_ACCEPTED)
        pending_settle(&session->pending, session->listener, id, VERDICT_ACCEPTED, "", "", now);
    else
        pending_refuse(&session->pending, session->listener, id, &refusal, job_check(session), now);
    if (reply.answer == V1_NOT_LOGGED_IN)
        log_in_again(session, reply.reason.message);
    else if (!share.is_block_only)
        learn_from(session, &share, reply.answer, now);
}

/* A reply without an id is ignored: some pools refuse what they do not know that way. */
static void on_reply(struct session *session, const json_t *message, double now)
{
    double id = v1_read_number(json_object_get(message, "id"));
    if (id == ID_CONFIGURE)
        on_configured(session, json_object_get(message, "result"));
    else if (id == ID_SUBSCRIBE && !session->is_subscribed)
        on_subscribed(session, message, now);
    else if (id == ID_AUTHORIZE && !session->is_authorized)
        on_authorized(session, message, now);
    else if (id == ID_SUGGEST)
        optional_note_reply(&session->optional, json_is_true(json_object_get(message, "result")),
                            now);
    else if (id >= (double)session->next_id || id > floor(id))
        report_breach(session, "it has answered a request that was never made");
    else if (id >= ID_FIRST_SHARE)
        on_verdict(session, (uint64_t)id, message, now);
}

/* A message from the pool that has a method. */
struct request {
    const json_t *message, *params, *first;
    double now;
    struct v1_problem problem;
};

static bool on_notify(struct session *session, struct request *request)
{
    struct v1_notify *notify = v1_read_notify(request->params, &request->problem);
    if (notify && session->is_logged_in) {
        take_job(session, notify);
    } else if (notify) {
        free(session->early);
        session->early = notify;
    }
    return notify;
}

static bool on_set_difficulty(struct session *session, struct request *request)
{
    double difficulty = v1_read_number(request->first);
    if (!job_table_set_difficulty(&session->jobs, difficulty, request->now,
                                  &request->problem.error))
        return false;
    optional_note_difficulty(&session->optional, difficulty);
    offer_job(session, false);
    return true;
}

static bool on_set_extranonce(struct session *session, struct request *request)
{
    /* Some pools leave out the size when it stays the same. */
    const json_t *size = json_array_get(request->params, 1);
    json_t *same = json_integer((json_int_t)session->extranonce.second_size);
    bool is_valid = v1_read_extranonce(&session->extranonce, request->first, size ? size : same,
                                       &request->problem);
    json_decref(same);
    return is_valid;
}

static bool on_set_version_mask(struct session *session, struct request *request)
{
    if (!v1_read_mask(&session->granted_mask, request->first))
        return error_set(&request->problem.error, "the mask is not 8 hexadecimal digits");
    session->is_rolling = session->asked_mask;
    offer_job(session, false);
    return true;
}

static bool on_ping(struct session *session, struct request *request)
{
    messages_answer(&session->messages, request->message, json_string("pong"));
    return true;
}

static bool on_get_version(struct session *session, struct request *request)
{
    messages_answer(&session->messages, request->message, json_string(HASHWARP_AGENT));
    return true;
}

static bool on_show_message(struct session *session, struct request *request)
{
    if (!json_is_string(request->first))
        return error_set(&request->problem.error, "it holds no text");
    char *text = memory_format("%s", json_string_value(request->first));
    text_mask(text, session->setup->config->password);
    source_notice(session->listener, LOG_LEVEL_INFO, "says: %s", text);
    free(text);
    return true;
}

static bool on_reconnect(struct session *session, struct request *request)
{
    const json_t *port_value = json_array_get(request->params, 1);
    double port = port_value && !json_is_null(port_value) ? v1_read_number(port_value) : 0;
    if (!(port >= 0 && port <= UINT16_MAX) || port != floor(port))
        return error_set(&request->problem.error, "the port is not a number from 1 to 65535");
    double wait = fmax(v1_read_number(json_array_get(request->params, 2)), 0);
    const char *host = json_is_string(request->first) ? json_string_value(request->first) : "";
    session->is_over = session->is_reconnecting =
        session->setup->redirect(session->setup->context, host, (uint16_t)port, wait);
    return true;
}

static const struct method {
    const char *name;
    bool (*handle)(struct session *session, struct request *request);
} methods[] = {
    {"mining.notify", on_notify},
    {"mining.set_difficulty", on_set_difficulty},
    {"mining.set_extranonce", on_set_extranonce},
    {"mining.set_version_mask", on_set_version_mask},
    {"mining.ping", on_ping},
    {"client.get_version", on_get_version},
    {"client.show_message", on_show_message},
    {"client.reconnect", on_reconnect},
};

/* A message is told from a reply by its method: ids collide, since each side counts its own. */
static void on_message(struct session *session, const json_t *message, double now)
{
    const char *name = json_string_value(json_object_get(message, "method"));
    if (!name) {
        on_reply(session, message, now);
        return;
    }
    const json_t *params = json_object_get(message, "params");
    struct request request = {message, params, json_array_get(params, 0), .now = now};
    size_t at = 0;
    while (at < COUNT_OF(methods) && strcmp(name, methods[at].name) != 0)
        at++;
    if (at == COUNT_OF(methods) || methods[at].handle(session, &request))
        return;
    struct error *error = &request.problem.error;
    if (request.problem.is_over_limit) {
        end(session, failure_make(FAILURE_PROTOCOL, NULL, "in what it sent, %s", error->message),
            "");
    } else {
        error_format(error, "ignoring a malformed %s: %s", name, error->message);
        report_breach(session, error->message);
    }
}

static void receive(void *protocol, const uint8_t *bytes, size_t size, double now)
{
    struct session *session = protocol;
    for (struct span input = {bytes, size}; input.size && !session->is_over;) {
        json_t *message;
        struct failure failure;
        if (!messages_read(&session->messages, &input, &message, &failure))
            end(session, failure, "");
        if (message)
            on_message(session, message, now);
        json_decref(message);
    }
}

static json_t *hex_word(uint32_t number)
{
    return json_sprintf("%08x", number);
}

/* Returns why the pool would not count the share, with the verdict; or NULL if it should. */
static const char *find_objection(const struct session *session, const struct job_entry *entry,
                                  const struct share *share, enum verdict *verdict)
{
    *verdict = !entry || entry->is_stale ? VERDICT_STALE : VERDICT_WITHHELD;
    if (!entry || entry->is_stale)
        return "the pool had ended its job";
    if (rolled_bits(entry, share) & ~usable_mask(session))
        return "the version mask had changed";
    return job_entry_is_met(entry, share) ? NULL : "the difficulty had risen";
}

/* Pools look for a block before they apply their rules for shares, so one is sent regardless. */
static void submit(void *protocol, const struct share *share, double now)
{
    struct session *session = protocol;
    const struct job_entry *entry = job_table_find(&session->jobs, share->token);
    enum verdict verdict;
    const char *objection = find_objection(session, entry, share, &verdict);
    if (!entry || (objection && !share->is_block)) {
        source_withhold(session->listener, share, verdict, objection);
        return;
    }
    struct share sent = *share;
    sent.is_block_only |= objection != NULL;

    char extranonce[HEX_SIZE(JOB_MAX_EXTRANONCE)];
    json_t *params = json_pack("[sssoo]", session->setup->config->user, entry->id,
                               hex_encode(extranonce, share->extranonce, share->extranonce_size),
                               hex_word(bytes_load_le32(share->header + HEADER_TIME)),
                               hex_word(bytes_load_le32(share->header + HEADER_NONCE)));
    if (session->is_rolling || rolled_bits(entry, share))
        json_array_append_new(params, hex_word(rolled_bits(entry, share)));
    if (!sent.is_block_only)
        session->jobs.last_activity = now;
    pending_add(&session->pending, session->next_id, &sent, now);
    messages_request(&session->messages, session->next_id++, "mining.submit", params);
}

static void tick(void *protocol, double hashrate, double now)
{
    struct session *session = protocol;
    session->hashrate = hashrate;
    pending_resolve(&session->pending, session->listener, job_check(session), now);
    if (pending_expire(&session->pending, session->listener, now - SOURCE_REPLY_TIMEOUT,
                       "no reply in time"))
        session->last_expired_id =
            (session->pending.oldest ? session->pending.oldest->id : session->next_id) - 1;
    if (!session->is_logged_in) {
        if (now - session->opened > SOURCE_REPLY_TIMEOUT)
            end(session,
                failure_make(FAILURE_WRONG_SERVICE,
                             session->setup->config->url.tls
                                 ? NULL
                                 : "if it needs TLS, write stratum+ssl://",
                             "it has not answered the log-in"),
                "");
        else if (session->is_subscribed || now - session->opened >= subscribe_wait)
            ask_to_log_in(session, now);
    } else if (!optional_tick(&session->optional, hashrate, now)) {
        reconnect(session, "it took our suggestion, but has not said what the difficulty is now; "
                           "suggesting before the log-in instead");
    } else if (has_forgotten_job(session, now)) {
        session->setup->learnt->has_forgotten_us = true;
        reconnect(session, "it calls its own latest job stale; connecting anew for another");
    } else if (job_table_try_lower(&session->jobs, now)) {
        offer_job(session, false);
    }
}

static void *open_session(struct protocol_setup *setup, double hashrate, double now)
{
    struct session *session = memory_new(sizeof *session);
    session->setup = setup;
    session->listener = &setup->listener;
    session->messages.setup = setup;
    session->optional.messages = &session->messages;
    session->opened = now;
    session->hashrate = hashrate;
    session->next_id = ID_FIRST_SHARE;
    session->jobs.rule = setup->learnt->fall_rule;
    session->asked_mask = optional_configure(&session->optional);
    messages_request(&session->messages, ID_SUBSCRIBE, "mining.subscribe",
                     json_pack("[s]", HASHWARP_AGENT));
    return session;
}

static void close_session(void *protocol)
{
    struct session *session = protocol;
    pending_resolve(&session->pending, session->listener, job_check(session), INFINITY);
    pending_expire(&session->pending, session->listener, INFINITY, "the connection ended first");
    if (!session->is_reconnecting)
        optional_note_end(&session->optional);
    job_table_free(&session->jobs);
    messages_free(&session->messages);
    free(session->early);
    free(session);
}

static bool is_mid_message(const void *protocol)
{
    const struct session *session = protocol;
    return session->messages.size;
}

const struct protocol_type stratum1_protocol = {open_session, receive,       submit,
                                                tick,         close_session, is_mid_message};
