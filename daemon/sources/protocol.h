/* One connection's worth of a Stratum protocol. It is given bytes and the time, and acts only
 * through its setup, so it is tested without a socket. connection.c makes a source of it. */
#pragma once

#include "daemon/sources/source.h"

/* What has been learnt of a pool. It starts zeroed, and lasts until the pool's settings change. */
struct reconnect_state {
    /* Stratum V1: see optional_requests.h. */
    enum {
        CONFIGURE_SENT,      /* as usual */
        CONFIGURE_SUSPECTED, /* a connection failed with it, so the next does without */
        CONFIGURE_RETRIED,   /* that one worked, so the next makes sure */
        CONFIGURE_OMITTED,   /* that one failed too */
    } configure;
    unsigned early_ends; /* connections in a row that ended just after a request */
    bool suggests_before_login;

    /* Stratum V1: from when the pool takes shares of a lower difficulty; see job_table.h. */
    enum fall_rule {
        FALL_AT_ONCE,
        FALL_FROM_NEXT_JOB,
        FALL_FROM_SECOND_JOB,
    } fall_rule;

    /* We connected anew because the pool forgot us, and it has accepted no share since. */
    bool has_forgotten_us;

    /* Stratum V2: the evidence that the pool acknowledges shares singly; see stratum2.c. */
    unsigned prompt_replies;

    /* Stratum V2: the jobs that a new target holds for, once a rejection has shown it. */
    enum target_rule {
        TARGET_RULE_UNKNOWN,
        TARGET_FOR_LATER_JOBS, /* as the specification says */
        TARGET_FOR_ALL_JOBS,
    } target_rule;
};

/* What a protocol is opened with. It outlives the protocol. */
struct protocol_setup {
    const struct pool_config *config;
    const char *host; /* the one that is connected to now */
    uint16_t port;
    struct source_listener listener;
    double job_timeout;
    struct reconnect_state *learnt;

    /* These pass from each connection of a source to its next. */
    uint64_t last_token;
    uint32_t refused_bits; /* version bits not to ask for */
    bool avoids_extended_channels;

    void *context;
    void (*write)(void *context, const void *bytes, size_t size);

    /* Asks for a new connection to the same place, so as to negotiate something else. The protocol
     * does nothing more until it is closed. */
    void (*reconnect)(void *context);

    /* Passes on the pool's wish that we connect to `host` ("" for the same) and `port` (0 for the
     * same) after `wait` seconds. If that returns true, it is like `reconnect`. */
    bool (*redirect)(void *context, const char *host, uint16_t port, double wait);
};

/* The functions are those of struct source_type. After the listener's `ended`, and after a
 * reconnect or a redirect, only `close` is called. */
struct protocol_type {
    void *(*open)(struct protocol_setup *setup, double hashrate, double now);
    void (*receive)(void *protocol, const uint8_t *bytes, size_t size, double now);
    void (*submit)(void *protocol, const struct share *share, double now);
    void (*tick)(void *protocol, double hashrate, double now);
    void (*close)(void *protocol);

    /* Returns whether part of a message has been received, and the rest has not. */
    bool (*is_mid_message)(const void *protocol);
};

extern const struct protocol_type stratum1_protocol, stratum2_protocol;

/* Is the `check` of a Stratum V2 source. */
bool stratum2_check(const struct pool_config *config, struct error *error);
