/* The demo's pool: Stratum V1 on loopback, for one miner, on a made-up chain. It checks every share
 * as a real pool would. */
#pragma once

#include "daemon/sources/stratum1/messages.h"

struct demo_pool {
    int server, client; /* descriptors; -1 for no client */
    uint16_t port;
    struct protocol_setup line_setup;
    struct messages messages;

    double difficulty, job_sent; /* there is no job while `job_sent` is 0 */
    uint32_t height;
    struct job job;
    uint8_t coinbase[80];
    unsigned long accepted;
    double accepted_hashes; /* the work that those shares stand for */
};

/* Listens on a free port of loopback, which it sets in `pool->port`. */
bool demo_pool_open(struct demo_pool *pool, struct error *error);

/* Serves for so many seconds, or until a signal comes. */
void demo_pool_serve(struct demo_pool *pool, double seconds);

void demo_pool_close(struct demo_pool *pool);
