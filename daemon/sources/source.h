/* A source turns a protocol into jobs, and shares into submissions.
 *
 * One source object is one attempt to work with a pool, and its state ends with it. When to try
 * again, how long to wait for a job and which pool to mine are its owner's business.
 *
 * The owner never calls a source from inside one of that source's listener calls, so a listener
 * call never frees or changes the source under its feet. */
#pragma once

#include "config/config.h"
#include "daemon/chain/payout.h"
#include "daemon/mining/job.h"
#include "daemon/mining/verdict.h"
#include "daemon/sources/failure.h"
#include "daemon/sources/node/facts.h"

enum {
    /* The owner never has more shares than this awaiting a verdict from one source. It is two
     * seconds' worth at the highest rate of shares. */
    SOURCE_MAX_PENDING = 4096,
    /* Seconds for the reply to a log-in or a share. A busy pool takes a few, and Tor adds some. */
    SOURCE_REPLY_TIMEOUT = 30,
};

/* Texts may be foreign, hold no secret, and do not name the pool. Nothing outlives the call. */
struct source_listener {
    /* Where a reason or a notice quotes the peer, the source masks the password in the quotation.
     * The owner masks it in a peer's whole message. */
    void *context;

    /* The pool has accepted the log-in. No job comes before this. */
    void (*logged_in)(void *context);

    /* Mine this from now on, or nothing if NULL. Giving the same headers again, as after a change
     * of target or mask, is safe: the search goes on where it was. Only a `fresh` job, one that
     * the pool has just sent or confirmed, counts against `job_timeout`. */
    void (*job)(void *context, const struct job *job, bool fresh);

    /* Mine nothing for now, although all is well, as between paced blocks. `job` is what would be
     * mined otherwise, or NULL. Like a fresh job, each call counts against `job_timeout`. */
    void (*rest)(void *context, const struct job *job);

    /* Gives what a node has told of itself, in place of what it told before. */
    void (*facts)(void *context, const struct node_facts *facts);

    /* Is called exactly once for each submitted share: at once, later, or during `close`. `reason`
     * is "" when there is none, and so is `reply`, the message that refused the share. `latency` is
     * the seconds that the reply took, or NAN without one. */
    void (*verdict)(void *context, const struct share *share, enum verdict verdict,
                    const char *reason, const char *reply, double latency);

    /* Says whether the pool may be holding its replies back, to send several at once. At first it
     * is taken not to. */
    void (*batching)(void *context, bool may_batch);

    /* Gives a line for the log. The owner limits their rate. */
    void (*notice)(void *context, enum log_level level, const char *text);

    /* Gives one message, decoded, with secrets masked. It is NULL unless the user wants a trace. */
    void (*trace)(void *context, bool sent, const char *text);

    /* Ends the attempt; only the first call counts. The job is void; the owner calls nothing more
     * but `close`. `message` is the peer's message that caused it, or "". */
    void (*ended)(void *context, const struct failure *failure, const char *message);

    /* `message` breaks a rule that a specification states, or that every real pool keeps. The
     * source goes on unless it calls `ended` too. */
    void (*breach)(void *context, const char *reason, const char *message);
};

struct block_store;
struct network;

/* What a source is opened with. It copies the struct; what the pointers name outlives it. */
struct source_setup {
    struct network *network;
    const struct pool_config *config;
    struct block_store *blocks;
    double hashrate; /* as for `tick` */
    double job_timeout;
    void **reconnect_state; /* starts as NULL, and passes from each source of a pool to the next */
    struct source_listener listener;
};

struct source_type {
    const char *name;

    /* Stays connected when no work is wanted from it, since it may have stored blocks to send. */
    bool always_connected;

    /* The user name is half of a secret, and is never shown. */
    bool has_secret_user;

    /* Fails on settings that can never work. It uses no network, is safe in any thread, and may be
     * NULL. */
    bool (*check)(const struct pool_config *config, struct error *error);

    /* Finds out whom one of its jobs pays. It is one of the two functions in payout.h. */
    void (*read_payout)(struct payout *payout, const struct job *job,
                        const struct pool_config *config);

    /* Starts to connect. Never fails, but may call `ended` at once. */
    void *(*open)(const struct source_setup *setup, double now);

    /* Sends or withholds `share`. It is of a job that this source gave, though perhaps not the
     * latest. A template's job has no shares: its blocks go to the block store. */
    void (*submit)(void *source, const struct share *share, double now);

    /* Is called about ten times a second. `hashrate` is what this pool gets when it is mined, as
     * far as that is known; 0 until a device is ready. */
    void (*tick)(void *source, double hashrate, double now);

    /* Gives the verdicts that are due, and no other listener call, then or later. */
    void (*close)(void *source);

    /* Releases a reconnect state that is not NULL, once the pool's last source is closed. */
    void (*forget)(void *reconnect_state);
};

extern const struct source_type stratum1_source, stratum2_source, node_source;

/* Returns the type that serves the URL's scheme; NULL for a proxy's. */
const struct source_type *source_type_for(const struct url *url);

/* Runs each pool's `check`. The error names the file and the pool. */
bool source_check_pools(const struct config *config, struct error *error);

/* These call the listener's `notice` and `ended` with a formatted text. `advice` may be NULL. */
void source_notice(const struct source_listener *listener, enum log_level level, const char *format,
                   ...) PRINTF_LIKE(3);
void source_end(const struct source_listener *listener, enum failure_cause cause,
                const char *advice, const char *format, ...) PRINTF_LIKE(4);

/* Gives the listener the verdict on a share that is not sent. */
void source_withhold(const struct source_listener *listener, const struct share *share,
                     enum verdict verdict, const char *reason);
