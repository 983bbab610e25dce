/* Who a job's coinbase pays. */
#pragma once

#include "config/config.h"
#include "daemon/mining/job.h"

/* What the user should be told. */
enum payout_problem {
    PAYOUT_NO_PROBLEM,
    PAYOUT_SHORT,       /* a solo pool pays the address less than it should */
    PAYOUT_NO_ADDRESS,  /* there should be an address to look for, but none can be read */
    PAYOUT_NO_COINBASE, /* a solo pool's job has no coinbase, or one that cannot be read */
};

struct payout {
    enum payout_problem problem;
    char address[CONFIG_ADDRESS_SIZE]; /* the user's; "" without one that we can decode */
    bool decoded;                      /* if not, nothing below is known */
    bool has_height;
    uint32_t height;
    uint64_t reward;    /* all outputs, in the chain's smallest unit */
    uint64_t paid;      /* the part of the reward that goes to the address */
    uint64_t required;  /* the part that the chain's rules are known to give to others */
    bool is_solo;       /* there is an address, and the coinbase should pay it */
    bool was_seen_solo; /* this coinbase or an earlier one showed a solo pool */
};

/* Updates `payout` from the job's coinbase, and from what `pool` says of the user. `payout` starts
 * zeroed, and passes from each job of a pool to the next. */
void payout_inspect(struct payout *payout, const struct job *job, const struct pool_config *pool);

/* Describes a job that we have built, or that the user's own node has. It has no problem. */
void payout_describe_own(struct payout *payout, const struct job *job,
                         const struct pool_config *node);

/* These return the problem, what to do about it, and both as one sentence; or "" without one. */
struct error payout_cause(const struct payout *payout);
const char *payout_advice(const struct payout *payout);
struct error payout_warning(const struct payout *payout);

/* Returns what to do when the pool refuses the log-in, going by the address in the user name. */
const char *payout_login_advice(const struct pool_config *pool);
