/* Why a pool or a node cannot be mined on. Code branches on the cause, and never on the words. */
#pragma once

#include "common/error.h"

/* To add a cause, name it here and give it a row in failure.c. */
enum failure_cause {
    FAILURE_NONE,
    FAILURE_UNREACHABLE,    /* no connection came about */
    FAILURE_CLOSED,         /* the connection ended; this is routine if it had worked */
    FAILURE_WRONG_SERVICE,  /* what listens at the URL does not speak the URL's protocol */
    FAILURE_PROTOCOL,       /* the peer broke the protocol, or one of our limits */
    FAILURE_NO_WORK,        /* the peer answers, but gives no work at present */
    FAILURE_CATCHING_UP,    /* a node is starting, reindexing or syncing */
    FAILURE_UNTRUSTED,      /* the peer could not prove that it is the configured one */
    FAILURE_LOGIN,          /* the peer refused the user or the password */
    FAILURE_SETTING,        /* the peer cannot work with a setting, or with the lack of one */
    FAILURE_BLOCKS_REFUSED, /* a node's chain has rules that our blocks break */
    FAILURE_BLOCKS_LOST,    /* a node turns down block after block, for no fault that we can see */
    FAILURE_NO_PEERS,       /* a node gives no work until it has a peer */
    FAILURE_COOKIE,         /* a node's cookie cannot be found or read, or the node refuses it */
    FAILURE_FORBIDDEN,      /* a node forbids this user or this address a call that mining needs */
    FAILURE_WALLET,         /* a node's wallet does not sign a signet's block */
    FAILURE_SHARES_REFUSED, /* a pool rejects nearly every share */
    FAILURE_SHARES_IGNORED, /* a pool answers no share, or nearly none */
    FAILURE_CAUSES
};

/* What all failures of one cause have in common. */
struct failure_type {
    const char *name; /* for machines, such as "unreachable" */
    enum {
        RETRY_SOON,     /* it usually passes by itself, and asking again costs the peer nothing */
        RETRY_SLOWLY,   /* it may pass, but a peer may ban a client that keeps asking */
        RETRY_IF_FIXED, /* someone must change something; we retry slowly, to notice that */
    } retry;
    const char *advice; /* for a failure that brings none of its own */
};

extern const struct failure_type failure_types[FAILURE_CAUSES];

/* It is plain data. Neither text names the pool or holds a secret. */
struct failure {
    enum failure_cause cause;
    char reason[REASON_SIZE]; /* what happened; it may quote the peer */
    char advice[REASON_SIZE]; /* what to do in this very case, or "" */
};

/* Returns a failure with a formatted reason. `advice` may be NULL. */
struct failure failure_make(enum failure_cause cause, const char *advice, const char *format, ...)
    PRINTF_LIKE(3);

/* Returns the failure's own advice, or else that of its cause. */
const char *failure_advice(const struct failure *failure);

/* Returns the reason, followed by the failure's own advice if it has any. */
struct error failure_text(const struct failure *failure);
