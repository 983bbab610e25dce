/* A node session whose calls a function of the test answers. */
#pragma once

#include "daemon/blocks/block_store.h"
#include "daemon/sources/node/session.h"

struct node_fixture {
    /* The test sets these three. The listener needs only the calls that the test looks at. */
    struct pool_config config;
    struct source_listener listener;
    char *(*result_of)(const char *method); /* JSON that the fixture frees; NULL if it is unknown */

    struct block_store blocks;
    void *memory;
    struct node_session *session;
};

/* From now on, the test fails if the source ends. Only one fixture may be open. */
void node_fixture_open(struct node_fixture *fixture);

/* Ticks the session, and answers its calls until none is left. */
void node_fixture_step(struct node_fixture *fixture, double hashrate, double now);

void node_fixture_close(struct node_fixture *fixture);
