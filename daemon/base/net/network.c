#include "daemon/base/net/network.h"

#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "daemon/base/background.h"

#include <curl/curl.h>
#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum {
    /* Seconds for which a fresh answer is awaited while there is an old one. A sound resolver or
     * disk is quicker, and a block that waits to be sent can afford no more. */
    PATIENCE = 1,
    /* A host and a file for each pool make 64. Only redirects could go on adding hosts. */
    MAX_ENTRIES = 128,
    /* A distribution's whole bundle of authorities is about 200 KiB. */
    MAX_FILE_SIZE = 16 * 1024 * 1024,
};

struct network {
    uv_loop_t *loop;
    struct lookup_entry *entries;
};

struct answer {
    char *bytes; /* NULL if there is none */
    size_t size;
    struct error failure;
    bool is_temporary; /* the failure says nothing against an earlier answer */
};

struct lookup_entry {
    struct lookup_entry *next;
    enum lookup_kind kind;
    char *key, *queue;
    double began;
    struct answer known;
    struct answer fetched; /* the thread's, while the queue is busy */
    LIST_HEAD(, lookup) lookups;
};

struct lookup {
    LIST_ENTRY(lookup) link;
    struct lookup_entry *entry;
    uv_timer_t timer;
    lookup_callback *done;
    void *context;
};

static void resolve(struct answer *out, const char *host)
{
    struct addrinfo *list;
    int failure = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &list);
    out->is_temporary = failure != EAI_NONAME && failure != EAI_NODATA;
    if (failure) {
        if (out->is_temporary)
            error_format(&out->failure, "the DNS resolver failed (%s); check it and the network",
                         failure == EAI_SYSTEM ? strerror(errno) : gai_strerror(failure));
        else
            error_format(&out->failure, "the DNS resolver does not know it; check the name");
        return;
    }
    for (const struct addrinfo *each = list; each; each = each->ai_next) {
        char address[INET6_ADDRSTRLEN] = "", *before = out->bytes;
        uv_ip_name(each->ai_addr, address, sizeof address);
        out->bytes = memory_format(each->ai_family == AF_INET6 ? "%s%s[%s]" : "%s%s%s",
                                   before ? before : "", before ? "," : "", address);
        out->size = strlen(out->bytes);
        free(before);
    }
    freeaddrinfo(list);
}

static void fetch(void *context)
{
    struct lookup_entry *entry = context;
    struct answer *out = &entry->fetched;
    if (entry->kind == LOOKUP_HOST) {
        resolve(out, entry->key);
        return;
    }
    out->bytes = file_read(entry->key, MAX_FILE_SIZE, &out->size, &out->failure);
    out->is_temporary = !out->bytes && errno != ENOENT;
}

static void free_lookup(uv_handle_t *timer)
{
    free(timer->data);
}

void network_cancel(struct lookup *lookup)
{
    LIST_REMOVE(lookup, link);
    uv_close((uv_handle_t *)&lookup->timer, free_lookup);
}

static void on_due(uv_timer_t *timer)
{
    struct lookup *lookup = timer->data;
    const struct lookup_entry *entry = lookup->entry;
    const char *failure = entry->known.bytes ? NULL : entry->known.failure.message;
    if (failure && !*failure)
        failure = entry->kind == LOOKUP_HOST
                      ? "the DNS resolver has not answered; check it and the network"
                      : "its disk has not answered";
    lookup->done(lookup->context, entry->known.bytes, entry->known.size, failure);
    network_cancel(lookup);
}

static void on_fetched(void *context)
{
    struct lookup_entry *entry = context;
    if (entry->fetched.bytes || !entry->fetched.is_temporary || !entry->known.bytes) {
        free(entry->known.bytes);
        entry->known = entry->fetched;
    }
    entry->fetched = (struct answer){0};
    for (struct lookup *each = LIST_FIRST(&entry->lookups); each; each = LIST_NEXT(each, link))
        uv_timer_start(&each->timer, on_due, 0, 0);
}

static void free_entry(struct lookup_entry *entry)
{
    free(entry->known.bytes);
    free(entry->key);
    free(entry->queue);
    free(entry);
}

/* New entries go first, so those beyond the limit are the oldest. */
static void forget_oldest(struct network *network)
{
    size_t count = 0;
    for (struct lookup_entry **link = &network->entries, *entry; (entry = *link);) {
        if (++count >= MAX_ENTRIES && LIST_EMPTY(&entry->lookups) &&
            !background_is_busy(entry->queue)) {
            *link = entry->next;
            free_entry(entry);
        } else {
            link = &entry->next;
        }
    }
}

static struct lookup_entry *find_entry(struct network *network, enum lookup_kind kind,
                                       const char *key)
{
    for (struct lookup_entry *entry = network->entries; entry; entry = entry->next)
        if (entry->kind == kind && strcmp(entry->key, key) == 0)
            return entry;
    forget_oldest(network);
    struct lookup_entry *entry = memory_new(sizeof *entry);
    entry->next = network->entries;
    entry->kind = kind;
    entry->key = memory_format("%s", key);
    entry->queue = memory_format(kind == LOOKUP_HOST ? "the DNS look-up of %s" : "reading %s", key);
    return network->entries = entry;
}

struct lookup *network_look_up(struct network *network, enum lookup_kind kind, const char *key,
                               double seconds, lookup_callback *done, void *context)
{
    struct lookup_entry *entry = find_entry(network, kind, key);
    if (!background_is_busy(entry->queue)) {
        entry->began = clock_now();
        background_run(network->loop, entry->queue, fetch, on_fetched, entry);
        background_unref(entry->queue);
    }
    if (entry->known.bytes)
        seconds = fmax(entry->began + PATIENCE - clock_now(), 0);
    struct lookup *lookup = memory_new(sizeof *lookup);
    *lookup = (struct lookup){.entry = entry, .done = done, .context = context};
    LIST_INSERT_HEAD(&entry->lookups, lookup, link);
    uv_timer_init(network->loop, &lookup->timer);
    lookup->timer.data = lookup;
    uv_timer_start(&lookup->timer, on_due, (uint64_t)(seconds * 1000), 0);
    return lookup;
}

struct network *network_open(uv_loop_t *loop)
{
    /* Should this fail, so does each transfer, with a reason. It is never undone, since the
     * process may open another network. */
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return memory_copy(&(struct network){.loop = loop}, sizeof(struct network));
}

uv_loop_t *network_loop(const struct network *network)
{
    return network->loop;
}

void network_close(struct network *network)
{
    for (struct lookup_entry *entry; (entry = network->entries);) {
        network->entries = entry->next;
        entry->next = NULL;
        if (background_is_busy(entry->queue))
            background_abandon(entry->queue);
        else
            free_entry(entry);
    }
    free(network);
}
