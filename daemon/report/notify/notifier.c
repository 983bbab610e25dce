#include "daemon/report/notify/notifier.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"
#include "daemon/report/notify/filter.h"
#include "daemon/report/notify/notice_file.h"
#include "daemon/report/notify/post.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

struct webhook {
    struct notifier *notifier;
    struct notify_config config;
    size_t number;                                   /* of its table in the file, from 1 */
    char id[HEX_SIZE(crypto_generichash_BYTES_MIN)]; /* a hash of the URL, which may be stored */
    struct outbox outbox;
    struct post *post;    /* NULL unless one is under way */
    double last_delivery; /* Unix, or NAN */
    struct error error;   /* of the last attempt */
};

struct notifier {
    struct network *network;
    const char *state_dir;
    struct event_subscriber subscriber;
    struct notice_filter filter;
    struct notice_file *file; /* NULL until there has been a webhook */
    bool is_loaded, has_changed;
    size_t count;
    struct webhook *webhooks[CONFIG_MAX_NOTIFY];
};

/* Returns the notices of blocks, in the form of the file. */
static json_t *waiting_blocks(const struct notifier *notifier)
{
    json_t *contents = json_object();
    for (size_t i = 0; i < notifier->count; i++)
        if (notifier->webhooks[i]->config.events & NOTIFY_BLOCK)
            json_object_set_new(contents, notifier->webhooks[i]->id,
                                outbox_blocks(&notifier->webhooks[i]->outbox));
    return contents;
}

static void save(struct notifier *notifier)
{
    if (notifier->is_loaded && notifier->has_changed)
        notice_file_save(notifier->file, waiting_blocks(notifier));
    notifier->has_changed = false;
}

static struct webhook *find(const struct notifier *notifier, const char *id)
{
    for (size_t i = 0; i < notifier->count; i++)
        if (notifier->webhooks[i] && strcmp(notifier->webhooks[i]->id, id) == 0)
            return notifier->webhooks[i];
    return NULL;
}

static void add_unless_waiting(struct webhook *webhook, const json_t *notices)
{
    size_t i, j;
    json_t *notice, *waiting;
    json_array_foreach (notices, i, notice) {
        bool is_new = notice_text(notice) && notice_is_block(notice);
        json_array_foreach (webhook->outbox.notices, j, waiting)
            is_new = is_new && !json_equal(notice, waiting);
        if (is_new)
            outbox_add(&webhook->outbox, notice);
    }
}

/* Gives each webhook its own notices from `former`. One that `former` does not know gets those of
 * the webhooks that have gone. */
static void inherit(struct notifier *notifier, json_t *former)
{
    for (size_t i = 0; i < notifier->count; i++) {
        struct webhook *heir = notifier->webhooks[i];
        const char *id;
        const json_t *notices;
        json_object_foreach (former, id, notices)
            if (heir->config.events & NOTIFY_BLOCK &&
                (json_object_get(former, heir->id) ? strcmp(id, heir->id) == 0
                                                   : !find(notifier, id)))
                add_unless_waiting(heir, notices);
    }
    notifier->has_changed = true;
}

static void on_loaded(void *context, json_t *contents)
{
    struct notifier *notifier = context;
    notifier->is_loaded = true;
    inherit(notifier, contents);
}

static void on_notice(void *context, enum notify_topic topic, json_t *notice)
{
    struct notifier *notifier = context;
    for (size_t i = 0; i < notifier->count; i++)
        if (notifier->webhooks[i]->config.events & topic)
            outbox_add(&notifier->webhooks[i]->outbox, notice);
    notifier->has_changed |= topic == NOTIFY_BLOCK;
}

static void on_event(void *context, const struct event *event, double now)
{
    struct notifier *notifier = context;
    if (notifier->count)
        notice_filter_offer(&notifier->filter, event, now);
}

static void on_answered(void *context, const struct delivery *delivery)
{
    struct webhook *webhook = context;
    const char *error = delivery->error.message;
    if (*error && !*webhook->error.message)
        log_warning("webhook %zu: %s", webhook->number, error);
    else if (!*error && *webhook->error.message)
        log_info("webhook %zu: notices are delivered again", webhook->number);
    webhook->post = NULL;
    webhook->error = delivery->error;
    if (!*error)
        webhook->last_delivery = clock_unix();
    outbox_settle(&webhook->outbox, delivery, clock_now());
    webhook->notifier->has_changed = true;
}

static void free_webhooks(struct notifier *notifier)
{
    for (size_t i = 0; i < notifier->count; i++) {
        struct webhook *webhook = notifier->webhooks[i];
        if (!webhook)
            continue;
        if (webhook->post)
            post_cancel(webhook->post);
        json_decref(webhook->outbox.notices);
        sodium_memzero(webhook, sizeof *webhook);
        free(webhook);
    }
}

/* Takes the webhook with this URL out of the notifier, or makes one. */
static struct webhook *take_webhook(struct notifier *notifier, const struct notify_config *config)
{
    uint8_t hash[crypto_generichash_BYTES_MIN];
    char id[HEX_SIZE(sizeof hash)];
    crypto_generichash(hash, sizeof hash, (const uint8_t *)config->url, strlen(config->url), NULL,
                       0);
    struct webhook *webhook = find(notifier, hex_encode(id, hash, sizeof hash));
    if (webhook) {
        notifier->webhooks[webhook->number - 1] = NULL;
    } else {
        webhook = memory_new(sizeof *webhook);
        *webhook = (struct webhook){
            .notifier = notifier, .outbox.notices = json_array(), .last_delivery = NAN};
        memcpy(webhook->id, id, sizeof id);
    }
    webhook->config = *config;
    webhook->outbox.retry_at = 0; /* the reload may be the fix */
    return webhook;
}

struct notifier *notifier_open(struct network *network, const char *state_dir)
{
    struct notifier *notifier = memory_new(sizeof *notifier);
    *notifier = (struct notifier){.network = network,
                                  .state_dir = state_dir,
                                  .subscriber = {.context = notifier, .received = on_event},
                                  .filter = {.context = notifier, .pass = on_notice}};
    events_subscribe(&notifier->subscriber);
    return notifier;
}

void notifier_configure(struct notifier *notifier, const struct config *config)
{
    json_t *former = waiting_blocks(notifier);
    struct webhook *webhooks[CONFIG_MAX_NOTIFY] = {0};
    for (size_t i = 0; i < config->notify_count; i++) {
        webhooks[i] = take_webhook(notifier, &config->notify[i]);
        webhooks[i]->number = i + 1;
    }
    free_webhooks(notifier);
    memcpy(notifier->webhooks, webhooks, sizeof webhooks);
    notifier->count = config->notify_count;
    inherit(notifier, former);
    json_decref(former);
    if (notifier->count && !notifier->file)
        notifier->file = notice_file_open(network_loop(notifier->network), notifier->state_dir,
                                          on_loaded, notifier);
}

void notifier_tick(struct notifier *notifier, double now)
{
    notice_filter_tick(&notifier->filter, now);
    save(notifier);
    if (notifier->file)
        notice_file_tick(notifier->file, now);
    for (size_t i = 0; i < notifier->count; i++) {
        struct webhook *webhook = notifier->webhooks[i];
        struct payload payload;
        if (outbox_take(&webhook->outbox, webhook->config.format, now, &payload))
            webhook->post =
                post_start(notifier->network, &webhook->config, payload, on_answered, webhook);
    }
}

bool notifier_is_delivering(const struct notifier *notifier)
{
    for (size_t i = 0; i < notifier->count; i++)
        if (json_array_size(notifier->webhooks[i]->outbox.notices) &&
            !notifier->webhooks[i]->outbox.failures)
            return true;
    return false;
}

void notifier_describe(const struct notifier *notifier, struct snapshot *out)
{
    out->webhook_count = notifier->count;
    for (size_t i = 0; i < notifier->count; i++) {
        const struct webhook *webhook = notifier->webhooks[i];
        out->webhooks[i] = (struct webhook_snapshot){
            .waiting = json_array_size(webhook->outbox.notices),
            .delivered = webhook->outbox.delivered,
            .dropped = webhook->outbox.dropped,
            .last_delivery = webhook->last_delivery,
        };
        text_copy(out->webhooks[i].error, sizeof out->webhooks[i].error, webhook->error.message);
    }
}

void notifier_close(struct notifier *notifier)
{
    events_unsubscribe(&notifier->subscriber);
    save(notifier);
    if (notifier->file)
        notice_file_close(notifier->file);
    notice_filter_free(&notifier->filter);
    free_webhooks(notifier);
    free(notifier);
}
