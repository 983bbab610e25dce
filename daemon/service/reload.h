/* Reading the configuration and listing the GPUs again, away from the loop. */
#pragma once

#include "daemon/mining/devices/process/inventory.h"
#include "daemon/service/control/server.h"

/* Set the first four fields, and leave the rest zeroed. */
struct reloader {
    uv_loop_t *loop;
    const struct config_overrides *overrides;
    void *context;
    /* Applies `config`, and takes it over. `remark` is for the user, and starts empty. */
    void (*apply)(void *context, struct config *config, const struct inventory *gpus,
                  struct error *remark);

    struct reload *running, *next;
    struct gpu_selection selection; /* what `gpus` was listed for */
    struct inventory gpus;
    bool is_closed;
};

/* Begins a reload, and finishes `request` with its outcome. That is NULL for a signal. During a
 * reload, this has the file read once more afterwards. */
void reloader_ask(struct reloader *reloader, struct control_pending *request);

/* Fails the reloads that have not been applied. The loop runs until the running one has ended. */
void reloader_close(struct reloader *reloader);

/* Puts back in `fresh` the values that only a restart changes, and names those that differed. */
void reload_keep_fixed(struct config *fresh, const struct config *running, struct error *remark);
