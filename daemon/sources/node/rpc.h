/* JSON-RPC calls to a node, as its state machines see them. A client carries them: node_http.c over
 * HTTP, and the simulation to a model. */
#pragma once

#include "common/error.h"
#include "config/url.h"
#include "daemon/chain/template_json.h"

/* Bitcoin Core's error codes, which its forks and btcd share. */
enum {
    RPC_CODE_UNKNOWN_METHOD = -32601,
    RPC_CODE_BAD_PARAMETER = -8,
    RPC_CODE_NO_PEERS = -9,
    RPC_CODE_SYNCING = -10,
    RPC_CODE_UNDECODABLE = -22,
    RPC_CODE_WARMING_UP = -28,
};

enum rpc_outcome {
    RPC_ANSWERED,
    RPC_REFUSED, /* with an RPC error */
    RPC_UNKNOWN_METHOD,
    RPC_MALFORMED,
    RPC_UNUSABLE, /* the request's `digest` refused the result */
    /* These three say nothing of the request, which may succeed later. */
    RPC_BUSY,   /* the node is starting or has expired, or its queue of calls is full */
    RPC_DENIED, /* the log-in, or the method to this user */
    RPC_UNREACHABLE,
};

/* How a node was unreachable. */
enum rpc_breakdown {
    RPC_BROKEN, /* in any other way */
    RPC_NOT_LISTENING,
    RPC_HUNG_UP,
    RPC_NOT_HTTP,
    RPC_NO_TLS,
    RPC_UNTRUSTED,
};

/* It is valid during the request's `done`. */
struct rpc_reply {
    enum rpc_outcome outcome;
    enum rpc_breakdown breakdown;
    const char *method; /* of the request; NULL if the node was unreachable */
    bool is_forbidden;  /* by HTTP status 403 */
    struct error error; /* unless it was answered */
    const char *advice; /* for a breakdown, or NULL */
    long code;          /* of an RPC error */
    json_t *result;
    void *digest; /* `done` may take it, by setting it to NULL */
    double now, latency;
    /* These are getwork's HTTP headers, or "". */
    char long_polling[URL_TEXT_SIZE], roll_time[32], reject_reason[128];
};

struct rpc_request {
    const char *method;
    char *params;       /* a JSON list, which the client frees; NULL for an empty one */
    bool is_optional;   /* so a node that forbids the method is taken not to know it */
    bool is_poll;       /* it is too frequent to be traced */
    bool is_patient;    /* the reply may take an hour, as that to a long poll does */
    const char *wallet; /* that the call is for, or NULL */
    const char *path;   /* NULL for the URL's */
    uint16_t port;      /* 0 for the URL's */

    /* Turns a result into one allocation, which the reply then has in its place, or returns NULL to
     * make the reply unusable. It may run in any thread, with a copy of `argument`. */
    void *(*digest)(const json_t *result, struct template_json json, const void *argument,
                    struct error *error);
    const void *argument;
    size_t argument_size;

    /* Is called once unless the call is cancelled, and never from within `start`. */
    void (*done)(void *context, struct rpc_reply *reply);
    void *context;
};

struct rpc_call;

struct rpc_client {
    void *context;
    /* `*slot` names the call while it runs, and is NULL from just before `done`. */
    void (*start)(void *context, struct rpc_call **slot, const struct rpc_request *request);
    /* Sets `*slot`, which is not NULL, to NULL. */
    void (*cancel)(struct rpc_call **slot);
};

/* Returns a request's `params`, and releases `list`. */
char *rpc_params(json_t *list);

/* Puts `text`, which it takes, between two others. It makes no second copy, as `text` may be a
 * whole block. The caller frees the result. */
char *rpc_wrap(const char *front, char *text, const char *back);

/* Returns the body of the HTTP request, which the caller frees. It takes the request's `params`. */
char *rpc_encode(const struct rpc_request *request);

/* Returns the most bytes that a reply to the request may have. */
size_t rpc_reply_limit(const struct rpc_request *request);

/* Fills in a zeroed reply from an HTTP status and a body with a NUL after it. It is safe in any
 * thread, and takes as long as the body is large. */
void rpc_read_reply(struct rpc_reply *out, const struct rpc_request *request, long status,
                    const char *body, size_t size);

/* Whether the node has not dealt with the request at all. */
static inline bool rpc_is_unserved(const struct rpc_reply *reply)
{
    return reply->outcome >= RPC_BUSY;
}

/* Releases what the reply holds. */
void rpc_reply_clear(struct rpc_reply *reply);
