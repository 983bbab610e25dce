#include "daemon/sources/node/getwork.h"

#include "common/bytes.h"
#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_SUBMISSIONS = 32, /* at once: each is a connection */
    /* Seconds by which the time is rolled where the server names no limit, as cgminer does. */
    USUAL_ROLL = 60,
    /* The same at most, which is well inside the two hours that a block may be ahead. */
    LONGEST_ROLL = 600,
    /* Seconds between requests for work. Without a long poll, only these tell of a new tip. */
    REFRESH = 5,
    REFRESH_WITH_LONG_POLL = 30,
};

struct submission {
    struct getwork *getwork;
    struct rpc_call *call; /* NULL while the entry is free */
    struct share share;
};

struct getwork {
    struct node *node;
    const struct source_listener *listener;
    struct rpc_call *poll, *long_poll;
    struct url long_poll_url; /* without a host until the server names one */
    double long_poll_at;

    struct job job;
    double job_came;
    uint64_t first_live_token;
    struct submission submissions[MAX_SUBMISSIONS];
};

bool getwork_read_job(struct job *out, const json_t *result, struct error *error)
{
    const char *data = json_string_value(json_object_get(result, "data"));
    const char *target = json_string_value(json_object_get(result, "target"));
    uint8_t bytes[GETWORK_DATA_SIZE];
    size_t size;
    if (!data || !hex_decode(bytes, sizeof bytes, &size, data) || size < HEADER_SIZE)
        return error_set(error, "its work has no \"data\" of 80 to 128 bytes");
    bytes_reverse_words(bytes, HEADER_SIZE);
    *out = job_from_header(bytes);
    return (target && hex_decode_exact(out->target.bytes, HASH_SIZE, target)) ||
           error_set(error, "its work has no \"target\" of 32 bytes");
}

void getwork_write_data(uint8_t out[GETWORK_DATA_SIZE], const uint8_t header[HEADER_SIZE])
{
    memset(out, 0, GETWORK_DATA_SIZE);
    memcpy(out, header, HEADER_SIZE);
    out[HEADER_SIZE] = 0x80;
    bytes_store_be32(out + GETWORK_DATA_SIZE - 4, 8 * HEADER_SIZE);
    bytes_reverse_words(out, GETWORK_DATA_SIZE);
}

static uint32_t read_roll(const char *header)
{
    unsigned long seconds;
    if (strncasecmp(header, "expire=", 7) == 0 &&
        text_to_unsigned(&seconds, header + 7, UINT32_MAX))
        return seconds < LONGEST_ROLL ? (uint32_t)seconds : LONGEST_ROLL;
    return !*header || strcasecmp(header, "N") == 0 ? 0 : USUAL_ROLL;
}

/* A path, or a URL. The log-in goes with the request, so another host is not followed. */
static void read_long_poll(struct getwork *getwork, const char *header)
{
    const struct url *own = &getwork->node->setup.config->url;
    struct url *url = &getwork->long_poll_url;
    struct error unused;
    if (header[0] == '/' && strlen(header) <= sizeof url->path) {
        *url = *own;
        memcpy(url->path, header + 1, strlen(header));
    } else if (*header && (!url_parse(url, header, URL_NODE, &unused) ||
                           strcmp(url->host, own->host) != 0 || url->tls != own->tls)) {
        url->host[0] = '\0';
    }
}

static void on_work(void *context, struct rpc_reply *reply)
{
    struct getwork *getwork = context;
    struct job job;
    if (reply->outcome == RPC_UNKNOWN_METHOD)
        error_format(&reply->error, "it knows neither getblocktemplate nor getwork");
    if (reply->outcome != RPC_ANSWERED || !getwork_read_job(&job, reply->result, &reply->error)) {
        node_give_up(getwork->node, reply);
        return;
    }
    job.token = getwork->job.token + 1;
    job.time_span = read_roll(reply->roll_time);
    if (memcmp(job.previous_hash, getwork->job.previous_hash, HASH_SIZE) != 0)
        getwork->first_live_token = job.token;
    if (job.token == 1)
        getwork->listener->logged_in(getwork->listener->context);
    read_long_poll(getwork, reply->long_polling);
    getwork->job = job;
    getwork->job_came = reply->now;
    getwork->listener->job(getwork->listener->context, &job, true);
}

static void on_long_poll(void *context, struct rpc_reply *reply)
{
    struct getwork *getwork = context;
    if (reply->outcome == RPC_ANSWERED)
        on_work(getwork, reply);
    else
        getwork->long_poll_at = reply->now + REFRESH;
}

static void ask_for_work(struct getwork *getwork)
{
    if (!getwork->poll)
        node_call(getwork->node, &getwork->poll,
                  (struct rpc_request){"getwork", .done = on_work, .context = getwork});
}

struct getwork *getwork_open(struct node *node)
{
    struct getwork *getwork = memory_new(sizeof *getwork);
    getwork->node = node;
    getwork->listener = &node->setup.listener;
    ask_for_work(getwork);
    return getwork;
}

static void on_verdict(void *context, struct rpc_reply *reply)
{
    const struct submission *submission = context;
    const struct source_listener *listener = submission->getwork->listener;
    const char *reason = *reply->reject_reason ? reply->reject_reason : reply->error.message;
    enum verdict verdict = json_is_true(reply->result)   ? VERDICT_ACCEPTED
                           : strcasestr(reason, "stale") ? VERDICT_STALE
                                                         : VERDICT_REJECTED;
    if (reply->outcome == RPC_ANSWERED || reply->outcome == RPC_REFUSED)
        listener->verdict(listener->context, &submission->share, verdict, reason, "",
                          reply->latency);
    else
        source_withhold(listener, &submission->share, VERDICT_UNANSWERED, reason);
    if (submission->share.is_block)
        ask_for_work(submission->getwork);
}

void getwork_submit(struct getwork *getwork, const struct share *share)
{
    if (share->token < getwork->first_live_token) {
        source_withhold(getwork->listener, share, VERDICT_STALE, "its block had been found");
        return;
    }
    struct submission *submission = getwork->submissions;
    while (submission->call) {
        if (++submission == getwork->submissions + MAX_SUBMISSIONS) {
            source_withhold(getwork->listener, share, VERDICT_WITHHELD,
                            "too many shares await a reply");
            return;
        }
    }
    uint8_t data[GETWORK_DATA_SIZE];
    char hex[HEX_SIZE(sizeof data)];
    getwork_write_data(data, share->header);
    *submission = (struct submission){getwork, NULL, *share};
    node_call(getwork->node, &submission->call,
              (struct rpc_request){"getwork",
                                   memory_format("[\"%s\"]", hex_encode(hex, data, sizeof data)),
                                   .done = on_verdict, .context = submission});
    if (share->is_block) {
        getwork->first_live_token = getwork->job.token + 1;
        getwork->listener->job(getwork->listener->context, NULL, false);
    }
}

void getwork_tick(struct getwork *getwork, double hashrate, double now)
{
    /* New work is asked for before the nonces and times of the last are used up. */
    uint32_t span = getwork->job.time_span;
    double life = fmin(getwork->long_poll ? REFRESH_WITH_LONG_POLL : REFRESH,
                       getwork->node->setup.job_timeout / 3);
    life = fmin(life, 0.5 * (span + 1.0) * 0x1p32 / fmax(hashrate, 1));
    if (now - getwork->job_came >= (span ? fmin(life, 0.8 * span) : life))
        ask_for_work(getwork);

    const struct url *url = &getwork->long_poll_url;
    if (*url->host && !getwork->long_poll && now >= getwork->long_poll_at)
        node_call(getwork->node, &getwork->long_poll,
                  (struct rpc_request){"getwork", .is_patient = true, .path = url->path,
                                       .port = url->port, .done = on_long_poll,
                                       .context = getwork});
}

void getwork_close(struct getwork *getwork)
{
    node_cancel(getwork->node, &getwork->poll);
    node_cancel(getwork->node, &getwork->long_poll);
    for (struct submission *each = getwork->submissions;
         each < getwork->submissions + MAX_SUBMISSIONS; each++) {
        if (each->call)
            source_withhold(getwork->listener, &each->share, VERDICT_UNANSWERED,
                            "the connection ended first");
        node_cancel(getwork->node, &each->call);
    }
    free(getwork);
}
