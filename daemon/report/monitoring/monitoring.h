/* The TCP services: Prometheus, the cgminer API and the page, each off unless configured. */
#pragma once

#include "config/config.h"
#include "daemon/report/web/web.h"

#include <uv.h>

enum {
    MONITORING_ADDRESS_SIZE = sizeof(struct listen_address) + sizeof "[]:65535"
};

/* Writes the address and its port as a URL has them, and returns `out`. */
const char *monitoring_address_text(char out[MONITORING_ADDRESS_SIZE],
                                    const struct listen_address *where);

/* Opens the ports that `config` names, and keeps no pointer into it. It fails if an address cannot
 * be bound. */
struct monitoring *monitoring_open(uv_loop_t *loop, const struct config *config,
                                   struct web_sources sources, struct error *error);

/* Applies the settings that need no restart. Call it at the start and at each reload. */
void monitoring_configure(struct monitoring *monitoring, const struct config *config);

/* Closes the ports. The memory is freed once the loop has run. */
void monitoring_close(struct monitoring *monitoring);
