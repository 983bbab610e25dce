#include "daemon/report/notify/post.h"

#include "common/memory.h"
#include "common/release.h"
#include "daemon/base/net/transfer.h"

#include <fnmatch.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* For the whole exchange: the time that a connection may take, and as much again. */
    TIMEOUT_SECONDS = 2 * ROUTE_CONNECT_SECONDS,
    /* Tor may need 25 s to connect. */
    PROXY_TIMEOUT_SECONDS = 2 * TIMEOUT_SECONDS,
    /* Bytes of an answer that are kept. A request for a wait is about a tenth of this. */
    ANSWER_SIZE = 2048,
};

struct post {
    struct pool_config route; /* the webhook's proxy, and the system's authorities for TLS */
    struct transfer *transfer;
    struct curl_slist *headers;
    char answer[ANSWER_SIZE]; /* it may repeat the URL, so it is never shown */
    size_t answer_size;
    void (*done)(void *context, const struct delivery *delivery);
    void *context;
};

static size_t keep_start(const char *bytes, size_t size, size_t count, void *context)
{
    struct post *post = context;
    size_t room = sizeof post->answer - post->answer_size;
    size_t kept = size * count < room ? size * count : room;
    memcpy(post->answer + post->answer_size, bytes, kept);
    post->answer_size += kept;
    return size * count;
}

/* Returns the seconds that the receiver asks us to wait, or 0.
 *
 * Retry-After is the standard way. Telegram documents only `parameters.retry_after` in its answer.
 * Discord has `retry_after` there too, in seconds with a fraction. But a webhook's URL as Discord
 * gives it out has no version and so means API v6, where both that field and the header are whole
 * milliseconds. */
static double requested_wait(const struct post *post)
{
    curl_off_t header = 0;
    const char *url = NULL;
    curl_easy_getinfo(post->transfer->easy, CURLINFO_RETRY_AFTER, &header);
    curl_easy_getinfo(post->transfer->easy, CURLINFO_EFFECTIVE_URL, &url);
    json_t *answer = json_loadb(post->answer, post->answer_size, 0, NULL);
    const json_t *discord = json_object_get(answer, "retry_after");
    const json_t *telegram = json_object_get(json_object_get(answer, "parameters"), "retry_after");
    double wait = json_number_value(discord ? discord : telegram);
    if (json_is_integer(discord) && url &&
        fnmatch("*/api/?(v[67]/)webhooks/*", url, FNM_EXTMATCH) == 0)
        wait /= 1000;
    json_decref(answer);
    return wait > 0 ? wait : (double)header;
}

static const char *advice_for(long status)
{
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status >= MHD_HTTP_INTERNAL_SERVER_ERROR)
        return "";
    if (status < MHD_HTTP_BAD_REQUEST)
        return "; redirects are not followed, so give the final URL";
    return status == MHD_HTTP_BAD_REQUEST ? "; check its format, and the parameters in its URL"
                                          : "; check its URL";
}

/* The transfer's own words name the host, which for some services is the whole secret. */
static void explain(const struct transfer *transfer, struct error *error)
{
    long cause = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &cause);
    bool has_proxy = *transfer->route.pool->proxy.host;
    error_format(error, "cannot reach the receiver%s%s: %s; check its URL and %s",
                 has_proxy ? " through the proxy " : "", has_proxy ? transfer->route.first_hop : "",
                 cause && transfer->result == CURLE_COULDNT_CONNECT
                     ? strerror((int)cause)
                     : curl_easy_strerror(transfer->result),
                 has_proxy ? "the proxy, or set proxy = false in its [[notify]]" : "the network");
}

static void on_done(void *context, const char *failure)
{
    struct post *post = context;
    struct delivery delivery = {.retry_after = requested_wait(post)};
    curl_easy_getinfo(post->transfer->easy, CURLINFO_RESPONSE_CODE, &delivery.status);
    /* The status is the answer, even if the body after it was cut short. */
    if (failure && delivery.status < MHD_HTTP_OK)
        explain(post->transfer, &delivery.error);
    else if (delivery.status >= MHD_HTTP_MULTIPLE_CHOICES || delivery.status < MHD_HTTP_OK)
        error_format(&delivery.error, "the receiver answered %ld %s%s", delivery.status,
                     MHD_get_reason_phrase_for((unsigned)delivery.status),
                     advice_for(delivery.status));
    void (*done)(void *, const struct delivery *) = post->done;
    context = post->context;
    post_cancel(post);
    done(context, &delivery);
}

/* A URL that libcurl cannot read has no host, and so fails as any other transfer does. */
static struct transfer *open_transfer(struct post *post, struct network *network, const char *text,
                                      const char *query)
{
    CURLU *url = curl_url();
    char *host = NULL, *port = NULL, *whole = NULL;
    curl_url_set(url, CURLUPART_URL, text, 0);
    if (query && !strstr(text, query))
        curl_url_set(url, CURLUPART_QUERY, query, CURLU_APPENDQUERY);
    curl_url_get(url, CURLUPART_URL, &whole, 0);
    curl_url_get(url, CURLUPART_HOST, &host, 0);
    curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT);
    char *unbracketed = host ? strtok_r(host, "[]", &(char *){NULL}) : NULL;
    post->route.url.tls = strncasecmp(text, "https:", strlen("https:")) == 0;
    struct transfer *transfer =
        transfer_open(network, &post->route, unbracketed ? unbracketed : "",
                      port ? (uint16_t)strtoul(port, NULL, 10) : 0, "", on_done, post);
    curl_easy_setopt(transfer->easy, CURLOPT_URL, whole);
    curl_free(whole);
    curl_free(host);
    curl_free(port);
    curl_url_cleanup(url);
    return transfer;
}

struct post *post_start(struct network *network, const struct notify_config *webhook,
                        struct payload payload,
                        void (*done)(void *context, const struct delivery *delivery), void *context)
{
    struct post *post = memory_new(sizeof *post);
    post->route.proxy = webhook->proxy;
    post->done = done;
    post->context = context;
    char type[64];
    snprintf(type, sizeof type, "Content-Type: %s", payload.content_type);
    post->headers = curl_slist_append(NULL, type);
    post->transfer = open_transfer(post, network, webhook->url, payload.query);
    CURL *easy = post->transfer->easy;
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, post->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "hashwarp/" HASHWARP_VERSION);
    curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, payload.body ? payload.body : "");
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, keep_start);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, post);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT,
                     (long)(*webhook->proxy.host ? PROXY_TIMEOUT_SECONDS : TIMEOUT_SECONDS));
    free(payload.body);
    return post;
}

void post_cancel(struct post *post)
{
    transfer_close(post->transfer);
    curl_slist_free_all(post->headers);
    free(post);
}
