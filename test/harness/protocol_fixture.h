/* What a protocol needs around it, with a record of all that it does. */
#pragma once

#include "daemon/sources/protocol.h"

struct protocol_fixture {
    struct pool_config config;
    struct protocol_setup setup;
    struct reconnect_state learnt;

    char sent[4096]; /* the last write */
    struct job *job; /* the latest; the test frees it */
    unsigned verdicts[VERDICTS], breaches;
    bool is_over;
    enum failure_cause cause; /* with which it ended, if it did not ask for a new connection */
};

void protocol_fixture_init(struct protocol_fixture *fixture);

/* A share of the latest job, whose hash meets any target. */
struct share protocol_fixture_share(const struct protocol_fixture *fixture);
