#include "daemon/service/reload.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/background.h"
#include "daemon/base/events/events.h"
#include "daemon/service/systemd.h"
#include "daemon/sources/source.h"

#include <stdlib.h>
#include <string.h>

struct reload {
    struct reloader *reloader;
    struct control_pending **requests;
    size_t request_count;

    /* The thread's results. */
    struct config *config;
    struct inventory gpus;
    bool succeeded;
    struct error error;
};

/* While the choice of GPUs stays, so do the GPUs: one that is off the bus just now, or a driver in
 * mid-upgrade, must not keep a change of pool from being made. */
static bool list_gpus(struct reload *reload)
{
    const struct reloader *reloader = reload->reloader;
    const struct gpu_selection *selection = &reload->config->gpus, *before = &reloader->selection;
    bool is_same = selection->all == before->all && selection->count == before->count;
    for (size_t i = 0; is_same && i < selection->count; i++)
        is_same = selection->gpus[i].index == before->gpus[i].index &&
                  strcmp(selection->gpus[i].uuid, before->gpus[i].uuid) == 0;
    if (!is_same || !reloader->gpus.count)
        return inventory_for_mining(&reload->gpus, reload->config, &reload->error);
    reload->gpus = reloader->gpus;
    return true;
}

static void read_again(void *context)
{
    struct reload *reload = context;
    reload->config = memory_new(sizeof *reload->config);
    reload->succeeded = config_load(reload->config, reload->reloader->overrides, CONFIG_FOR_MINING,
                                    &reload->error) == CONFIG_LOADED &&
                        source_check_pools(reload->config, &reload->error) && list_gpus(reload);
}

static void finish(struct reload *reload, const char *message)
{
    for (size_t i = 0; i < reload->request_count; i++)
        control_finish(reload->requests[i], reload->succeeded, message);
    config_free(reload->config);
    free(reload->requests);
    free(reload);
}

static void begin_next(struct reloader *reloader);

static void on_read(void *context)
{
    struct reload *reload = context;
    struct reloader *reloader = reload->reloader;
    reloader->running = NULL;
    if (reloader->is_closed) {
        reload->succeeded = false;
        finish(reload, "the daemon is stopping");
        return;
    }
    if (reload->succeeded) {
        struct error remark = {""};
        reloader->selection = reload->config->gpus;
        reloader->gpus = reload->gpus;
        reloader->apply(reloader->context, reload->config, &reload->gpus, &remark);
        reload->config = NULL;
        PUBLISH(clock_now(), EVENT_RELOADED, .reason = remark.message,
                .is_warning = *remark.message);
        finish(reload, remark.message);
    } else {
        PUBLISH(clock_now(), EVENT_RELOAD_FAILED, .reason = reload->error.message);
        finish(reload, reload->error.message);
    }
    systemd_ready(reloader->loop);
    begin_next(reloader);
}

static void begin_next(struct reloader *reloader)
{
    if (reloader->running || !reloader->next)
        return;
    reloader->running = reloader->next;
    reloader->next = NULL;
    systemd_reloading(reloader->loop);
    background_run(reloader->loop, "reading the configuration again", read_again, on_read,
                   reloader->running);
}

void reloader_ask(struct reloader *reloader, struct control_pending *request)
{
    if (!reloader->next) {
        reloader->next = memory_new(sizeof *reloader->next);
        reloader->next->reloader = reloader;
    }
    struct reload *reload = reloader->next;
    if (request) {
        reload->requests = memory_resize(reload->requests, (reload->request_count + 1) *
                                                               sizeof(struct control_pending *));
        reload->requests[reload->request_count++] = request;
    }
    if (reloader->is_closed)
        reloader_close(reloader);
    else
        begin_next(reloader);
}

void reloader_close(struct reloader *reloader)
{
    reloader->is_closed = true;
    if (reloader->next)
        finish(reloader->next, "the daemon is stopping");
    reloader->next = NULL;
}

static void note_fixed(bool differs, const char *key, struct error *keys)
{
    if (differs)
        error_format(keys, "%s%s%s", keys->message, *keys->message ? ", " : "", key);
}

static bool moved(const struct listen_address *a, const struct listen_address *b)
{
    return a->port != b->port || strcmp(a->host, b->host) != 0;
}

void reload_keep_fixed(struct config *fresh, const struct config *running, struct error *remark)
{
    struct error keys = {""};
    note_fixed(strcmp(fresh->socket, running->socket) != 0, "socket", &keys);
    note_fixed(strcmp(fresh->state_dir, running->state_dir) != 0, "state_dir", &keys);
    note_fixed(moved(&fresh->metrics, &running->metrics), "metrics", &keys);
    note_fixed(moved(&fresh->cgminer_api, &running->cgminer_api), "cgminer_api", &keys);
    note_fixed(moved(&fresh->web, &running->web), "web", &keys);
    if (*keys.message)
        error_format(remark, "a restart is needed to change %s", keys.message);
    memcpy(fresh->socket, running->socket, sizeof fresh->socket);
    memcpy(fresh->state_dir, running->state_dir, sizeof fresh->state_dir);
    fresh->metrics = running->metrics;
    fresh->cgminer_api = running->cgminer_api;
    fresh->web = running->web;
}
