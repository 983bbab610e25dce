#include "daemon/report/notify/notifier.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "daemon/base/events/events.h"
#include "daemon/base/log.h"
#include "daemon/report/notify/filter.h"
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
    bool is_new; /* the daemon's configuration before this one did not have its URL */
    struct outbox outbox;
    struct post *post;    /* NULL unless one is under way */
    double last_delivery; /* Unix, or NAN */
    double last_drop;     /* Unix, or 0 */
    struct error error;   /* of the last attempt */
};

struct notifier {
    struct network *network;
    struct database *database;
    struct event_subscriber subscriber;
    struct notice_filter filter;
    enum {
        STORED_UNREAD,
        STORED_BEING_READ,
        STORED_READ
    } stored; /* the notices that earlier runs left */
    size_t count;
    struct webhook *webhooks[CONFIG_MAX_NOTIFY];
};

static struct webhook *find(const struct notifier *notifier, const char *id)
{
    for (size_t i = 0; i < notifier->count; i++)
        if (notifier->webhooks[i] && strcmp(notifier->webhooks[i]->id, id) == 0)
            return notifier->webhooks[i];
    return NULL;
}

static void write_row(const struct webhook *webhook, const char *statement, const json_t *notice)
{
    char *text = notice_is_block(notice) ? json_dumps(notice, JSON_COMPACT) : NULL;
    if (text)
        database_write(webhook->notifier->database, statement,
                       json_pack("[s s]", webhook->id, text), NULL, NULL);
    free(text);
}

static void add_notice(struct webhook *webhook, json_t *notice)
{
    write_row(webhook, "INSERT OR IGNORE INTO notices VALUES (?, ?, this_run())", notice);
    outbox_add(&webhook->outbox, notice);
}

static void on_removed(void *context, const json_t *notice, bool is_dropped)
{
    struct webhook *webhook = context;
    if (is_dropped)
        webhook->last_drop = clock_unix();
    write_row(webhook, "DELETE FROM notices WHERE webhook = ? AND notice = ?", notice);
}

static void delete_rows(const struct notifier *notifier, const char *id)
{
    database_write(notifier->database, "DELETE FROM notices WHERE webhook = ? AND run = this_run()",
                   json_pack("[s]", id), NULL, NULL);
}

/* Gives a block's notice of a webhook that has gone to the new webhooks. Several that have gone may
 * have had it, so `handed_on` is the set of the texts that were given. */
static void hand_on(const struct notifier *notifier, json_t *notice, json_t *handed_on)
{
    if (!notice_is_block(notice) || json_object_get(handed_on, notice_text(notice)))
        return;
    json_object_set_new(handed_on, notice_text(notice), json_true());
    for (size_t i = 0; i < notifier->count; i++)
        if (notifier->webhooks[i]->is_new && notifier->webhooks[i]->config.events & NOTIFY_BLOCK)
            add_notice(notifier->webhooks[i], notice);
}

static void on_former_webhooks(void *context, json_t *rows)
{
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        struct webhook *webhook = find(context, sql_text(row, "id"));
        if (webhook)
            webhook->is_new = false;
    }
}

/* Call it together with the handing on of notices, so that a crash cannot part the two. */
static void save_webhooks(const struct notifier *notifier)
{
    if (database_is_shared(notifier->database))
        return;
    database_write(notifier->database, "DELETE FROM webhooks", NULL, NULL, NULL);
    for (size_t i = 0; i < notifier->count; i++)
        database_write(notifier->database, "INSERT OR IGNORE INTO webhooks VALUES (?)",
                       json_pack("[s]", notifier->webhooks[i]->id), NULL, NULL);
}

static void on_stored_notices(void *context, json_t *rows)
{
    struct notifier *notifier = context;
    json_t *handed_on = json_object(), *row;
    size_t i;
    json_array_foreach (rows, i, row) {
        const char *id = sql_text(row, "webhook"), *text = sql_text(row, "notice");
        struct webhook *webhook = find(notifier, id);
        json_t *notice = json_loads(text, 0, NULL);
        if (notice_text(notice) && webhook && webhook->config.events & NOTIFY_BLOCK) {
            outbox_add(&webhook->outbox, notice);
        } else {
            if (notice_text(notice) && !webhook)
                hand_on(notifier, notice, handed_on);
            database_write(notifier->database,
                           "DELETE FROM notices WHERE webhook = ? AND notice = ?",
                           json_pack("[s s]", id, text), NULL, NULL);
        }
        json_decref(notice);
    }
    json_decref(handed_on);
    notifier->stored = STORED_READ;
    save_webhooks(notifier);
}

/* Takes over the notices that runs which have ended left for our webhooks. The folder's daemon also
 * takes those of the webhooks that it had before. Any others wait for a run that has their URL. */
static void load_notices(struct notifier *notifier)
{
#define LEFT_OVER                                                                                  \
    "WHERE (instr(:ids, webhook) OR :is_daemon AND webhook IN webhooks) AND NOT is_running(run)"
    struct database *database = notifier->database;
    char ids[CONFIG_MAX_NOTIFY * sizeof notifier->webhooks[0]->id + 1] = "", *end = ids;
    for (size_t i = 0; i < notifier->count; i++)
        if (notifier->webhooks[i]->config.events & NOTIFY_BLOCK)
            end = stpcpy(stpcpy(end, notifier->webhooks[i]->id), " ");
    json_t *ours = json_pack("{ss sb}", "ids", ids, "is_daemon", !database_is_shared(database));
    notifier->stored = STORED_BEING_READ;
    database_read(database, "SELECT id FROM webhooks", NULL, on_former_webhooks, notifier);
    database_read(database, "SELECT * FROM notices " LEFT_OVER " ORDER BY rowid", json_incref(ours),
                  on_stored_notices, notifier);
    database_write(database, "UPDATE notices SET run = this_run() " LEFT_OVER, ours, NULL, NULL);
}

static void on_notice(void *context, enum notify_topic topic, json_t *notice)
{
    struct notifier *notifier = context;
    for (size_t i = 0; i < notifier->count; i++)
        if (notifier->webhooks[i]->config.events & topic)
            add_notice(notifier->webhooks[i], notice);
}

static void on_event(void *context, const struct event *event, double now)
{
    struct notifier *notifier = context;
    if (notifier->count)
        notice_filter_offer(&notifier->filter, event, now);
}

static void on_answered(void *context, const struct delivery *delivery);

static void send_if_due(struct webhook *webhook, double now)
{
    struct payload payload;
    if (outbox_take(&webhook->outbox, webhook->config.format, now, &payload))
        webhook->post =
            post_start(webhook->notifier->network, &webhook->config, payload, on_answered, webhook);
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
    send_if_due(webhook, clock_now());
}

static void free_webhook(struct webhook *webhook)
{
    if (webhook->post)
        post_cancel(webhook->post);
    json_decref(webhook->outbox.notices);
    sodium_memzero(webhook, sizeof *webhook);
    free(webhook);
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
        webhook->is_new = false;
    } else {
        webhook = memory_new(sizeof *webhook);
        *webhook = (struct webhook){.notifier = notifier,
                                    .is_new = true,
                                    .outbox = {on_removed, webhook, .notices = json_array()},
                                    .last_delivery = NAN};
        memcpy(webhook->id, id, sizeof id);
    }
    webhook->config = *config;
    webhook->outbox.retry_at = 0; /* the reload may be the fix */
    return webhook;
}

struct notifier *notifier_open(struct network *network, struct database *database)
{
    struct notifier *notifier = memory_new(sizeof *notifier);
    *notifier = (struct notifier){.network = network,
                                  .database = database,
                                  .subscriber = {.context = notifier, .received = on_event},
                                  .filter = {.context = notifier, .pass = on_notice}};
    events_subscribe(&notifier->subscriber);
    return notifier;
}

void notifier_configure(struct notifier *notifier, const struct config *config)
{
    struct webhook *webhooks[CONFIG_MAX_NOTIFY] = {0}, *gone[CONFIG_MAX_NOTIFY];
    for (size_t i = 0; i < config->notify_count; i++) {
        webhooks[i] = take_webhook(notifier, &config->notify[i]);
        webhooks[i]->number = i + 1;
    }
    memcpy(gone, notifier->webhooks, sizeof gone);
    memcpy(notifier->webhooks, webhooks, sizeof webhooks);
    notifier->count = config->notify_count;
    json_t *handed_on = json_object(), *notice;
    for (size_t i = 0, j; i < CONFIG_MAX_NOTIFY; i++) {
        if (!gone[i])
            continue;
        json_array_foreach (gone[i]->outbox.notices, j, notice)
            hand_on(notifier, notice, handed_on);
        delete_rows(notifier, gone[i]->id);
        free_webhook(gone[i]);
    }
    json_decref(handed_on);
    if (notifier->stored == STORED_READ)
        save_webhooks(notifier);
    else if (notifier->stored == STORED_UNREAD && notifier->count)
        load_notices(notifier);
}

void notifier_tick(struct notifier *notifier, double now)
{
    notice_filter_tick(&notifier->filter, now);
    for (size_t i = 0; i < notifier->count; i++)
        send_if_due(notifier->webhooks[i], now);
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
            .last_drop = webhook->last_drop,
        };
        text_copy(out->webhooks[i].error, sizeof out->webhooks[i].error, webhook->error.message);
    }
}

void notifier_close(struct notifier *notifier)
{
    events_unsubscribe(&notifier->subscriber);
    notice_filter_free(&notifier->filter);
    for (size_t i = 0; i < notifier->count; i++)
        free_webhook(notifier->webhooks[i]);
    free(notifier);
}
