#include "daemon/service/systemd.h"

#include "common/clock.h"
#include "common/memory.h"
#include "daemon/base/background.h"

#include <stdlib.h>
#include <systemd/sd-daemon.h>

static const char queue[] = "a message to systemd";

/* This blocks while the manager's socket is full. */
static void send_message(void *message)
{
    sd_notify(0, message);
}

bool systemd_is_present(void)
{
    return getenv("NOTIFY_SOCKET");
}

/* Takes over `message`, which is from the heap. */
static void notify(uv_loop_t *loop, char *message)
{
    if (systemd_is_present())
        background_run(loop, queue, send_message, free, message);
    else
        free(message);
}

void systemd_ready(uv_loop_t *loop)
{
    notify(loop, memory_format("READY=1"));
}

void systemd_reloading(uv_loop_t *loop)
{
    notify(loop, memory_format("RELOADING=1\nMONOTONIC_USEC=%.0f", clock_now() * 1e6));
}

void systemd_stopping(uv_loop_t *loop)
{
    notify(loop, memory_format("STOPPING=1"));
}

void systemd_alive(uv_loop_t *loop, const char *status)
{
    if (!background_is_busy(queue))
        notify(loop, memory_format("WATCHDOG=1\nSTATUS=%s", status));
}
