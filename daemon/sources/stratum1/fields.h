/* The values in Stratum V1 messages, in every shape that pools give them. */
#pragma once

#include "common/error.h"
#include "daemon/mining/job.h"

#include <jansson.h>

enum {
    /* Bytes. The largest seen from real pools are 17, 28 and 16 KB. */
    V1_MAX_JOB_ID = 128,
    V1_MAX_EXTRANONCE1 = 64,
    V1_MAX_COINBASE = 64 * 1024, /* both parts together */
};

struct v1_extranonce {
    uint8_t first[V1_MAX_EXTRANONCE1];
    size_t first_size, second_size;
};

/* A mining.notify. */
struct v1_notify {
    char id[V1_MAX_JOB_ID + 1];
    bool is_clean;
    struct job job; /* its header fields and branches */
    size_t head_size, tail_size;
    uint8_t parts[]; /* the coinbase before the extranonces, then after them */
};

/* What is only malformed is ignored. What is too large ends the connection, as more will follow. */
struct v1_problem {
    struct error error;
    bool is_over_limit;
};

enum v1_server {
    V1_SERVER_OTHER,
    V1_SERVER_LIKE_CKPOOL, /* it lists only mining.notify, as public-pool does too */
    V1_SERVER_LIKE_YIIMP,  /* it gives its difficulty as the id of mining.set_difficulty */
};

struct v1_reply {
    enum v1_answer {
        V1_ACCEPTED,
        V1_STALE,         /* the pool says that the job has ended, or that it knows no such job */
        V1_NOT_LOGGED_IN, /* it says that we have not subscribed, or not logged in */
        V1_REFUSED,       /* for any other reason, or for none */
    } answer;
    struct error reason;
};

/* Reads extranonce1 and extranonce2's size. On failure, `out` is unchanged. */
bool v1_read_extranonce(struct v1_extranonce *out, const json_t *first, const json_t *second_size,
                        struct v1_problem *problem);

/* Returns which program the list of subscriptions in a subscribe reply is typical of. */
enum v1_server v1_read_server(const json_t *subscriptions);

/* Returns the params of a mining.notify, which the caller frees, or NULL with the problem. */
struct v1_notify *v1_read_notify(const json_t *params, struct v1_problem *problem);

/* Returns a job with a coinbase of its own, and no target yet. The caller frees it. */
struct job *v1_make_job(const struct v1_notify *notify, const struct v1_extranonce *extranonce);

/* Returns what a reply says whose result should be `true`. */
struct v1_reply v1_read_reply(const json_t *message, const char *password);

/* Returns a number that is bare or in quotes, and NAN for anything else. */
double v1_read_number(const json_t *value);

/* Reads a string of one to eight hexadecimal digits. */
bool v1_read_mask(uint32_t *out, const json_t *value);
