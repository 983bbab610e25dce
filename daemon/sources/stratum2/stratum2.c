/* Stratum V2: the log-in, one mining channel, and shares. */
#include "common/memory.h"
#include "common/release.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "daemon/chain/payout.h"
#include "daemon/sources/pending.h"
#include "daemon/sources/stratum2/channel.h"
#include "daemon/sources/stratum2/frames.h"

#include <math.h>
#include <stdlib.h>

enum {
    PROTOCOL_VERSION = 2,
    OPEN_REQUEST = 1, /* the id of our only request */
    MAX_USER = 255,   /* bytes, as in any STR0_255 */

    /* The flags of SetupConnection, and then those of its reply. */
    REQUIRES_STANDARD_JOBS = 1,
    REQUIRES_VERSION_ROLLING = 4,
    REQUIRES_FIXED_VERSION = 1,
    REQUIRES_EXTENDED_CHANNELS = 2,

    /* Bytes. Even without version rolling, they last a hundred GPUs for minutes. */
    MIN_EXTRANONCE = 2,
    /* Seconds to wait for a device to be ready, since the rate decides the first target. */
    RATE_WAIT = 3,
    /* The least seconds between two reports of our rate, as each makes the pool retarget. */
    UPDATE_INTERVAL = 5,
    /* A pool may hold acknowledgements back until it has several; SRI's wait for ten. So up to
     * MAX_BATCH shares may wait for BATCH_TIMEOUT seconds, and more only for the usual time. */
    MAX_BATCH = 100,
    BATCH_TIMEOUT = 3600,
    /* A pool holds no acknowledgement back if it has sent so many, each for one share and within
     * PROMPT_TIME seconds. Any other acknowledgement halves that count. So a pool that batches by
     * the clock does not get there by chance, and one stall does not undo a long record. */
    PROMPT_REPLIES = 5,
    PROMPT_TIME = 2,
    /* Seconds to wait for the errors that explain why an acknowledgement has counted fewer shares
     * than it covers. A pool sends one late if the miner had heard of a new block before it. */
    ERROR_WAIT = 5,
    /* So many bytes of a malformed message are shown, which fill half of an event's room. */
    SHOWN_BYTES = 256,
};

/* What we say while no device is ready. It is low for a GPU, so the first target is easy. */
static const double assumed_hashrate = 1e9;

/* The pool is told when the logarithm of our rate has moved so far, which is about a quarter. The
 * measurement's noise stays well below that. */
static const double rate_tolerance = 0.25;

struct session {
    struct protocol_setup *setup;
    const struct source_listener *listener;
    struct frames frames;
    enum {
        SETTING_UP,
        SET_UP,
        OPENING,
        MINING,
        OVER,
    } stage;
    double opened, hashrate, told_hashrate, told_at;
    double last_heard; /* the last job or acknowledgement, or answer to a report of our rate */
    bool wants_standard, asks_for_rolling;
    uint64_t pool_flags;
    bool has_echoed_flags;

    struct channel channel;
    struct pending pending;
    uint32_t next_sequence;
    double last_acknowledged;
    uint32_t first_unacknowledged; /* a sequence number */
    /* So many of the pending shares before that one were not accepted. We do not know which yet. */
    uint64_t errors_due;
    double errors_due_since;
};

static struct span span_of(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text)};
}

static struct error text_of(struct span span)
{
    struct error text;
    text_sanitize(text.message, sizeof text.message, span.bytes, span.size);
    return text;
}

static struct error description_of(const struct v2_message *message)
{
    char *text = v2_describe(message);
    struct error description = text_of(span_of(text));
    free(text);
    return description;
}

/* `message` is the one that caused it, or NULL. */
static void end(struct session *session, struct failure failure, const struct v2_message *message)
{
    session->stage = OVER;
    session->listener->ended(session->listener->context, &failure,
                             message ? description_of(message).message : "");
}

static void report_breach(const struct session *session, const char *reason,
                          const struct v2_message *message)
{
    session->listener->breach(session->listener->context, reason, description_of(message).message);
}

static void end_for_breach(struct session *session, const char *reason,
                           const struct v2_message *message)
{
    report_breach(session, reason, message);
    end(session, failure_make(FAILURE_PROTOCOL, NULL, "%s", reason), message);
}

static void reconnect(struct session *session)
{
    session->stage = OVER;
    session->setup->reconnect(session->setup->context);
}

static bool wants_rolling(const struct protocol_setup *setup)
{
    return setup->config->version_rolling != CHOICE_OFF && !setup->refused_bits;
}

static void set_up(struct session *session)
{
    uint64_t flags = (session->wants_standard ? REQUIRES_STANDARD_JOBS : 0) |
                     (session->asks_for_rolling ? REQUIRES_VERSION_ROLLING : 0);
    frames_send(&session->frames,
                &(struct v2_message){V2_SETUP_CONNECTION, .min_version = PROTOCOL_VERSION,
                                     .max_version = PROTOCOL_VERSION, .flags = flags,
                                     .host = span_of(session->setup->host),
                                     .port = session->setup->port, .vendor = span_of("hashwarp"),
                                     .hardware = span_of("hashwarp"),
                                     .firmware = span_of(HASHWARP_VERSION)});
}

/* Opens or updates the channel. We can mine to any target. */
static void tell_rate(struct session *session, enum v2_type type, double now)
{
    if (session->hashrate > 0)
        session->told_hashrate = session->hashrate;
    session->told_at = now;
    union {
        float value;
        uint32_t bits;
    } rate = {(float)session->told_hashrate};
    uint8_t easiest[HASH_SIZE];
    memset(easiest, 0xff, sizeof easiest);
    frames_send(&session->frames,
                &(struct v2_message){type, .request = OPEN_REQUEST, .channel = session->channel.id,
                                     .extranonce_size = MIN_EXTRANONCE, .hashrate = rate.bits,
                                     .user = span_of(session->setup->config->user),
                                     .target = {easiest, sizeof easiest}});
}

static void open_when_due(struct session *session, double now)
{
    if (session->stage != SET_UP || (session->hashrate == 0 && now - session->opened < RATE_WAIT))
        return;
    session->stage = OPENING;
    tell_rate(session, session->wants_standard ? V2_OPEN_STANDARD : V2_OPEN_EXTENDED, now);
}

static void on_set_up(struct session *session, const struct v2_message *message, double now)
{
    /* SRI's pools before February 2026 echo our flags, though each means something else in a reply.
     * The one for version rolling has no meaning there, and so gives an echo away. */
    session->has_echoed_flags = message->flags & REQUIRES_VERSION_ROLLING;
    session->pool_flags = session->has_echoed_flags ? 0 : message->flags;
    if (message->version != PROTOCOL_VERSION) {
        end_for_breach(session, "it chose a protocol version that we did not offer", message);
    } else if (session->wants_standard && session->pool_flags & REQUIRES_EXTENDED_CHANNELS) {
        end(session,
            failure_make(FAILURE_SETTING, "set channel = \"extended\"",
                         "it has no standard channels"),
            message);
    } else {
        session->stage = SET_UP;
        open_when_due(session, now);
    }
}

/* The codes are those that the specification lists. */
static struct failure refusal_failure(const struct session *session, const char *code)
{
    if (strstr(code, "user"))
        return failure_make(FAILURE_LOGIN, payout_login_advice(session->setup->config),
                            "it refused the log-in: %s", code);
    if (strstr(code, "protocol"))
        return failure_make(FAILURE_SETTING,
                            "check that this is the pool's port for mining, and not for job "
                            "declaration or templates",
                            "it does not serve version 2 of the mining protocol here: %s", code);
    if (strstr(code, "target") || strstr(code, "hashrate"))
        return failure_make(FAILURE_LOGIN, "ask the pool whether it has a port for slow miners",
                            "it refused a channel for our rate: %s", code);
    return failure_make(FAILURE_LOGIN, "check the user, and ask the pool what its error means",
                        "it refused the log-in: %s", code);
}

/* Where a pool refuses anything but the user, it may take a client that asks for less. */
static void on_refused(struct session *session, const struct v2_message *message, double now)
{
    (void)now;
    struct error code = text_of(message->code);
    bool is_about_user = strstr(code.message, "user");
    if (!is_about_user && session->asks_for_rolling && message->type == V2_SETUP_ERROR) {
        source_notice(session->listener, LOG_LEVEL_INFO,
                      "it refused the connection (%s); trying without version rolling",
                      code.message);
        session->setup->refused_bits = UINT32_MAX;
        reconnect(session);
    } else if (!is_about_user && !session->wants_standard &&
               !(session->pool_flags & REQUIRES_EXTENDED_CHANNELS)) {
        source_notice(session->listener, LOG_LEVEL_INFO,
                      "it refused an extended channel (%s); asking for a standard one",
                      code.message);
        session->setup->avoids_extended_channels = true;
        reconnect(session);
    } else {
        end(session, refusal_failure(session, code.message), message);
    }
}

static void on_opened(struct session *session, const struct v2_message *message, double now)
{
    bool rolls = wants_rolling(session->setup) && !(session->pool_flags & REQUIRES_FIXED_VERSION);
    struct error error;
    if (!channel_open(&session->channel, message, rolls ? HEADER_ROLLING_MASK : 0,
                      &session->setup->last_token, &error)) {
        end_for_breach(session, error.message, message);
        return;
    }
    if (message->request != OPEN_REQUEST)
        report_breach(session, "it has answered a request that was never made", message);
    if (session->channel.is_extended && message->extranonce_size < MIN_EXTRANONCE)
        report_breach(session, "its extranonce is smaller than we asked for", message);
    session->channel.is_old |= session->has_echoed_flags;
    session->channel.target_rule = session->setup->learnt->target_rule;
    session->stage = MINING;
    session->last_heard = now;
    session->listener->logged_in(session->listener->context);
}

static void offer_job(struct session *session, bool is_fresh)
{
    session->listener->job(session->listener->context, session->channel.current, is_fresh);
}

/* Sequence numbers wrap around. */
static bool is_before(uint64_t first, uint64_t second)
{
    return (int32_t)(first - second) < 0;
}

/* Reports a reply that is about a share from the future. Returns false if so. */
static bool check_sequence(const struct session *session, const struct v2_message *message)
{
    bool was_sent = is_before(message->sequence, session->next_sequence);
    if (!was_sent)
        report_breach(session, "it has answered a share that was never sent", message);
    return was_sent;
}

/* A block shows nothing, since even a pool that batches acknowledges one at once. A pool that works
 * off a backlog is late with its first reply, but prompt with each that follows. */
static void note_promptness(struct session *session, const struct v2_message *message, double now)
{
    const struct pending_share *oldest = session->pending.oldest;
    if (!oldest || oldest->share.is_block)
        return;
    unsigned *count = &session->setup->learnt->prompt_replies;
    if (oldest->id != message->sequence ||
        now - fmax(oldest->sent, session->last_acknowledged) > PROMPT_TIME)
        *count /= 2;
    else if (*count < 2 * PROMPT_REPLIES)
        ++*count;
}

static void accept_acknowledged(struct session *session, double now)
{
    session->errors_due = 0;
    for (const struct pending_share *oldest; (oldest = session->pending.oldest) &&
                                             is_before(oldest->id, session->first_unacknowledged);)
        pending_settle(&session->pending, session->listener, oldest->id, VERDICT_ACCEPTED, "", "",
                       now);
}

static void on_acknowledged(struct session *session, const struct v2_message *message, double now)
{
    if (!check_sequence(session, message))
        return;
    if (!session->errors_due) {
        note_promptness(session, message, now);
        session->errors_due_since = now;
    }
    session->last_heard = session->last_acknowledged = now;
    session->setup->learnt->has_forgotten_us = false;
    uint64_t covered = 0;
    for (const struct pending_share *each = session->pending.oldest;
         each && !is_before(message->sequence, each->id); each = each->next)
        covered += !is_before(each->id, session->first_unacknowledged);
    if (covered)
        session->first_unacknowledged = (uint32_t)message->sequence + 1;
    session->errors_due += covered > message->count ? covered - message->count : 0;
    if (!session->errors_due)
        accept_acknowledged(session, now);
}

static bool has_job_ended(const void *channel, uint64_t token)
{
    return !channel_find(channel, token);
}

static struct job_check job_check(const struct session *session)
{
    return (struct job_check){&session->channel, has_job_ended};
}

/* The codes are those that the specification lists. */
static void on_rejected(struct session *session, const struct v2_message *message, double now)
{
    struct error code = text_of(message->code), reply = description_of(message);
    const struct pending_share *sent = pending_find(&session->pending, message->sequence);
    if (!sent) {
        if (check_sequence(session, message))
            source_notice(session->listener, LOG_LEVEL_WARNING,
                          "it refused a share that it had already answered: %s", code.message);
        return;
    }
    struct refusal refusal = {code.message, reply.message,
                              strstr(code.message, "stale") || strstr(code.message, "job-id")};
    bool has_lost_channel = strstr(code.message, "channel");
    struct reconnect_state *learnt = session->setup->learnt;
    if (!refusal.claims_stale && !has_lost_channel && !sent->share.is_block_only) {
        channel_note_reject(&session->channel, &sent->share);
        learnt->target_rule = session->channel.target_rule;
        offer_job(session, false);
    }
    pending_refuse(&session->pending, session->listener, message->sequence, &refusal,
                   job_check(session), now);
    if (is_before(message->sequence, session->first_unacknowledged) && --session->errors_due == 0)
        accept_acknowledged(session, now);
    if (has_lost_channel && !learnt->has_forgotten_us) {
        learnt->has_forgotten_us = true;
        source_notice(session->listener, LOG_LEVEL_INFO,
                      "it has forgotten our channel; opening another");
        reconnect(session);
    }
}

static void on_update_refused(struct session *session, const struct v2_message *message, double now)
{
    source_notice(session->listener, LOG_LEVEL_INFO, "it refused our new rate: %s",
                  text_of(message->code).message);
    session->last_heard = now;
    offer_job(session, true);
}

static void on_closed(struct session *session, const struct v2_message *message, double now)
{
    (void)now;
    end(session,
        failure_make(FAILURE_CLOSED, NULL, "the pool closed the channel: %s",
                     text_of(message->code).message),
        message);
}

static const struct handler {
    enum v2_type type;
    unsigned stage; /* at any other, the message is ignored */
    void (*handle)(struct session *session, const struct v2_message *message, double now);
} handlers[] = {
    {V2_SETUP_SUCCESS, SETTING_UP, on_set_up},      {V2_SETUP_ERROR, SETTING_UP, on_refused},
    {V2_OPEN_STANDARD_SUCCESS, OPENING, on_opened}, {V2_OPEN_EXTENDED_SUCCESS, OPENING, on_opened},
    {V2_OPEN_ERROR, OPENING, on_refused},           {V2_SUBMIT_SUCCESS, MINING, on_acknowledged},
    {V2_SUBMIT_ERROR, MINING, on_rejected},         {V2_UPDATE_ERROR, MINING, on_update_refused},
    {V2_CLOSE_CHANNEL, MINING, on_closed},
};

static uint64_t current_token(const struct channel *channel)
{
    return channel->current ? channel->current->token : 0;
}

static void update_jobs(struct session *session, const struct v2_message *message, double now)
{
    uint64_t before = current_token(&session->channel);
    struct error error;
    if (!channel_apply(&session->channel, message, now, &error)) {
        end_for_breach(session, error.message, message);
        return;
    }
    /* A job holds until it is replaced, so a pool that sets a target thereby confirms it. */
    if (current_token(&session->channel) != before || message->type == V2_SET_TARGET) {
        session->last_heard = now;
        offer_job(session, true);
    }
}

static void redirect(struct session *session, const struct v2_message *message)
{
    if (session->setup->redirect(session->setup->context, text_of(message->host).message,
                                 (uint16_t)message->port, 0))
        session->stage = OVER;
}

static void on_message(struct session *session, const struct v2_message *message, double now)
{
    if (v2_is_for_channel(message->type) && !channel_is_addressed(&session->channel, message))
        return;
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        if (handlers[i].type == message->type && handlers[i].stage == session->stage) {
            handlers[i].handle(session, message, now);
            return;
        }
    }
    if (message->type == V2_RECONNECT)
        redirect(session, message);
    else if (session->stage == MINING)
        update_jobs(session, message, now);
}

static void on_bad_frame(struct session *session, enum frames_event event, const char *reason)
{
    char payload[HEX_SIZE(SHOWN_BYTES)] = "";
    size_t size = session->frames.payload_size;
    if (event == FRAMES_MALFORMED)
        hex_encode(payload, session->frames.buffer, size < SHOWN_BYTES ? size : SHOWN_BYTES);
    if (event == FRAMES_MALFORMED || event == FRAMES_DAMAGED)
        session->listener->breach(session->listener->context, reason, payload);
    enum failure_cause cause = event == FRAMES_DISTRUSTED ? FAILURE_UNTRUSTED : FAILURE_PROTOCOL;
    end(session, failure_make(cause, NULL, "%s", reason), NULL);
}

static void receive(void *protocol, const uint8_t *bytes, size_t size, double now)
{
    struct session *session = protocol;
    for (struct span input = {bytes, size}; input.size && session->stage != OVER;) {
        struct v2_message message;
        struct error error;
        enum frames_event event = frames_read(&session->frames, &input, &message, &error);
        if (event == FRAMES_SECURED)
            set_up(session);
        else if (event == FRAMES_MESSAGE)
            on_message(session, &message, now);
        else if (event != FRAMES_NOTHING)
            on_bad_frame(session, event, error.message);
    }
}

/* Pools look for a block before they apply their rules for shares, so one is sent regardless. */
static void submit(void *protocol, const struct share *share, double now)
{
    struct session *session = protocol;
    const struct channel *channel = &session->channel;
    const struct channel_job *entry = channel_find(channel, share->token);
    bool is_share = entry && target_is_met(&entry->job->target, share->hash);
    uint32_t job_id;
    if (!channel_job_id(channel, share->token, &job_id) || !(is_share || share->is_block)) {
        bool is_stale = !entry || is_share;
        source_withhold(session->listener, share, is_stale ? VERDICT_STALE : VERDICT_WITHHELD,
                        is_stale ? "the pool had ended its job" : "the difficulty had risen");
        return;
    }
    struct share sent = *share;
    sent.is_block_only |= !is_share;
    pending_add(&session->pending, session->next_sequence, &sent, now);
    frames_send(&session->frames,
                &(struct v2_message){channel->is_extended ? V2_SUBMIT_EXTENDED : V2_SUBMIT_STANDARD,
                                     .channel = channel->id, .job = job_id,
                                     .version = bytes_load_le32(share->header + HEADER_VERSION),
                                     .time = bytes_load_le32(share->header + HEADER_TIME),
                                     .nonce = bytes_load_le32(share->header + HEADER_NONCE),
                                     .sequence = session->next_sequence++,
                                     .extranonce = {share->extranonce, share->extranonce_size}});
}

/* A pool on a quiet chain has nothing to say, but SRI's answer a report of our rate. So one is also
 * made half way to `job_timeout`, to tell such a pool from one that hangs. */
static bool is_rate_due(const struct session *session, double now)
{
    if (now - fmax(session->last_heard, session->told_at) >= session->setup->job_timeout / 2)
        return true;
    return session->hashrate > 0 && now - session->told_at >= UPDATE_INTERVAL &&
           fabs(log(session->hashrate / session->told_hashrate)) > rate_tolerance;
}

static void tick(void *protocol, double hashrate, double now)
{
    struct session *session = protocol;
    session->hashrate = hashrate;
    open_when_due(session, now);
    pending_resolve(&session->pending, session->listener, job_check(session), now);
    if (now - session->errors_due_since >= ERROR_WAIT)
        accept_acknowledged(session, now);
    bool may_be_batch = session->setup->learnt->prompt_replies < PROMPT_REPLIES &&
                        session->pending.count <= MAX_BATCH;
    session->listener->batching(session->listener->context, may_be_batch);
    double timeout = may_be_batch ? BATCH_TIMEOUT : SOURCE_REPLY_TIMEOUT;
    pending_expire(&session->pending, session->listener, now - timeout, "no reply in time");
    if (session->stage < MINING && now - session->opened > SOURCE_REPLY_TIMEOUT)
        end(session,
            failure_make(FAILURE_WRONG_SERVICE, "check that this is a Stratum V2 port",
                         "it has not answered the log-in"),
            NULL);
    else if (session->stage == MINING && is_rate_due(session, now))
        tell_rate(session, V2_UPDATE_CHANNEL, now);
}

static void *open_session(struct protocol_setup *setup, double hashrate, double now)
{
    struct session *session = memory_new(sizeof *session);
    session->setup = setup;
    session->listener = &setup->listener;
    session->opened = now;
    session->hashrate = hashrate;
    session->wants_standard =
        setup->config->channel == CHANNEL_STANDARD || setup->avoids_extended_channels;
    session->asks_for_rolling = session->wants_standard && wants_rolling(setup);
    session->told_hashrate = assumed_hashrate;
    frames_open(&session->frames, setup);
    return session;
}

static void close_session(void *protocol)
{
    struct session *session = protocol;
    if (session->stage == MINING)
        frames_send(&session->frames,
                    &(struct v2_message){V2_CLOSE_CHANNEL, .channel = session->channel.id,
                                         .code = span_of("client-closed")});
    pending_resolve(&session->pending, session->listener, job_check(session), INFINITY);
    accept_acknowledged(session, session->last_acknowledged);
    pending_expire(&session->pending, session->listener, INFINITY, "the connection ended first");
    channel_free(&session->channel);
    frames_close(&session->frames);
    free(session);
}

static bool is_mid_message(const void *protocol)
{
    const struct session *session = protocol;
    return session->frames.size || session->frames.stage == AWAITING_PAYLOAD;
}

const struct protocol_type stratum2_protocol = {open_session, receive,       submit,
                                                tick,         close_session, is_mid_message};

bool stratum2_check(const struct pool_config *config, struct error *error)
{
    struct authority authority;
    if (strlen(config->user) > MAX_USER)
        return error_set(error, "the user is longer than Stratum V2's limit of %d bytes", MAX_USER);
    return authority_from_pool(&authority, config, error);
}
