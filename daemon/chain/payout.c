#include "daemon/chain/payout.h"

#include "common/memory.h"
#include "daemon/chain/coinbase.h"
#include "daemon/chain/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    /* Solo pools keep up to 2%, and a few add a donation of as much again. */
    LEAST_PERCENT = 90,
    /* A solo pool pays the finder and itself. One that shares the reward out pays many. */
    SOLO_PAYEES = 2,
    /* eCash's rules give 32% of each reward to its miner fund, and 10% to a staker. */
    ECASH_REQUIRED_PERCENT = 42,
    ECASH_REQUIRED_PAYEES = 2,
    /* Characters in the shortest base58 address. Accounts' names are rarely as long. */
    SHORTEST_ADDRESS = 26,
};

/* What the configuration says of who is to be paid. */
struct recipient {
    struct address address;         /* without a script unless there is a valid one */
    char text[CONFIG_ADDRESS_SIZE]; /* "" likewise */
    bool is_mistyped;               /* the name begins with what only looks like an address */
    bool asks_for_solo;
    unsigned donated_percent;
};

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]))
        length++;
    return length;
}

static bool try_address(struct recipient *recipient, const char *start, size_t length)
{
    snprintf(recipient->text, sizeof recipient->text, "%.*s", (int)length, start);
    if (!address_decode(&recipient->address, recipient->text))
        recipient->text[0] = '\0';
    return *recipient->text;
}

/* Pools differ in what may stand around the address in a user name:
 *
 *   ckpool                    ADDRESS.worker and ADDRESS_worker
 *   public-pool, Miningcore   ADDRESS.worker
 *   yiimp                     ADDRESS, then one of . , ; : and the worker
 *   DATUM                     ADDRESS.worker~modifier
 *   P2Pool                    ADDRESS.worker+difficulty/difficulty
 *   the V2 reference pool     sri/solo/ADDRESS/worker and sri/donate/PERCENT/ADDRESS/worker
 *
 * So we take the first word that is long enough, with its "prefix:" if that makes a CashAddr. */
static void read_user(struct recipient *recipient, const char *user)
{
    const char *word = user, *previous = user;
    size_t length;
    while ((length = word_length(word)) < SHORTEST_ADDRESS && word[length]) {
        previous = word;
        word += length + 1;
    }
    if (length < SHORTEST_ADDRESS)
        return;
    bool has_prefix = word > user && word[-1] == ':';
    if (!(has_prefix && try_address(recipient, previous, (size_t)(word - previous) + length)) &&
        !try_address(recipient, word, length))
        recipient->is_mistyped = word == user || has_prefix;
}

/* At the V2 reference pool, the user name also chooses how the reward is divided. */
static void read_mode(struct recipient *recipient, const char *user)
{
    static const char solo[] = "sri/solo/", donate[] = "sri/donate/";
    recipient->asks_for_solo = strncmp(user, solo, strlen(solo)) == 0;
    if (strncmp(user, donate, strlen(donate)) != 0)
        return;
    char *end;
    unsigned long percent = strtoul(user + strlen(donate), &end, 10);
    recipient->asks_for_solo = *end == '/' && percent < 100;
    recipient->donated_percent = percent <= 100 ? (unsigned)percent : 0;
}

static struct recipient find_recipient(const struct pool_config *pool)
{
    struct recipient recipient = {0};
    read_user(&recipient, pool->user);
    read_mode(&recipient, pool->user);
    if (*pool->payout_address) {
        try_address(&recipient, pool->payout_address, strlen(pool->payout_address));
        recipient.asks_for_solo = true;
    }
    return recipient;
}

static bool says_solo(const void *text, size_t size)
{
    static const char *const words[] = {"solo", "public-pool", "publicpool", "public pool"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);
        for (size_t at = 0; at + length <= size; at++)
            if (!strncasecmp((const char *)text + at, words[i], length))
                return true;
    }
    return false;
}

static bool shows_solo(const struct coinbase *coinbase, const struct address *address)
{
    uint64_t most_payees = SOLO_PAYEES + (address->is_ecash ? ECASH_REQUIRED_PAYEES : 0);
    return says_solo(coinbase->script.bytes, coinbase->script.size) ||
           (coinbase->paid && coinbase->payees <= most_payees);
}

static bool is_solo(const struct pool_config *pool, const struct recipient *recipient,
                    bool was_seen_solo)
{
    if (pool->solo != CHOICE_AUTO)
        return pool->solo == CHOICE_ON;
    return was_seen_solo || recipient->asks_for_solo ||
           says_solo(pool->url.host, strlen(pool->url.host)) ||
           says_solo(pool->name, strlen(pool->name));
}

static bool is_short(const struct payout *payout, const struct recipient *recipient)
{
    double due =
        (double)(payout->reward - payout->required) * (100 - recipient->donated_percent) / 100;
    return 100 * (double)payout->paid < LEAST_PERCENT * due;
}

/* Returns the job's coinbase, which is zeroed if it cannot be read. */
static struct coinbase describe(struct payout *payout, const struct job *job,
                                const struct recipient *recipient)
{
    *payout = (struct payout){.was_seen_solo = payout->was_seen_solo};
    memcpy(payout->address, recipient->text, sizeof payout->address);
    struct coinbase coinbase;
    payout->decoded =
        coinbase_decode(&coinbase, job->coinbase, job->coinbase_size, &recipient->address);
    if (!payout->decoded)
        coinbase = (struct coinbase){0};
    payout->has_height =
        payout->decoded && coinbase_job_height(&payout->height, job, coinbase.script);
    payout->reward = coinbase.reward;
    payout->paid = coinbase.paid;
    return coinbase;
}

/* We pay the script that the node gave for the address, which may be of a form unknown to us. */
void payout_describe_own(struct payout *payout, const struct job *job,
                         const struct pool_config *node)
{
    struct recipient recipient = {0};
    try_address(&recipient, node->payout_address, strlen(node->payout_address));
    describe(payout, job, &recipient);
    if (!template_of(job))
        return;
    snprintf(payout->address, sizeof payout->address, "%s", node->payout_address);
    payout->paid = template_of(job)->plan.payees[0].value;
    payout->required = payout->reward - payout->paid;
    payout->is_solo = payout->decoded;
}

void payout_inspect(struct payout *payout, const struct job *job, const struct pool_config *pool)
{
    struct recipient recipient = find_recipient(pool);
    struct coinbase coinbase = describe(payout, job, &recipient);
    if (recipient.address.is_ecash)
        payout->required = payout->reward / 100 * ECASH_REQUIRED_PERCENT;
    payout->was_seen_solo |= shows_solo(&coinbase, &recipient.address);
    bool should_pay = is_solo(pool, &recipient, payout->was_seen_solo);
    payout->is_solo = should_pay && payout->decoded && *payout->address;
    if (pool->solo == CHOICE_OFF)
        return;
    if (!*payout->address && (should_pay || recipient.is_mistyped))
        payout->problem = PAYOUT_NO_ADDRESS;
    else if (should_pay && !payout->decoded)
        payout->problem = PAYOUT_NO_COINBASE;
    else if (should_pay && is_short(payout, &recipient))
        payout->problem = PAYOUT_SHORT;
}

struct error payout_cause(const struct payout *payout)
{
    struct error text = {""};
    if (payout->problem == PAYOUT_NO_ADDRESS)
        error_format(&text,
                     "who is paid cannot be checked, as there is no valid address of a known form");
    else if (payout->problem == PAYOUT_NO_COINBASE)
        error_format(
            &text,
            "its job shows no coinbase that can be read, so whether it pays %s cannot be checked",
            payout->address);
    else if (payout->problem == PAYOUT_SHORT && !payout->paid)
        error_format(&text, "its job pays nothing to %s", payout->address);
    else if (payout->problem == PAYOUT_SHORT)
        error_format(&text, "its job pays only %.4g%% of the reward to %s",
                     100 * (double)payout->paid / (double)payout->reward, payout->address);
    return text;
}

const char *payout_advice(const struct payout *payout)
{
    if (payout->problem == PAYOUT_NO_ADDRESS)
        return "look for a typing error in user or payout_address, or set solo = false";
    if (payout->problem == PAYOUT_NO_COINBASE)
        return "set solo = false to mine on trust";
    if (payout->problem == PAYOUT_SHORT && !payout->paid)
        return "check the address, or set solo = false if this pool pays out later";
    if (payout->problem == PAYOUT_SHORT)
        return "check the pool's fee, or set solo = false if it shares each reward out";
    return "";
}

struct error payout_warning(const struct payout *payout)
{
    struct error text = {""};
    if (payout->problem)
        error_format(&text, "%s; %s", payout_cause(payout).message, payout_advice(payout));
    return text;
}

const char *payout_login_advice(const struct pool_config *pool)
{
    struct recipient recipient = {0};
    read_user(&recipient, pool->user);
    if (recipient.is_mistyped)
        return "the user looks like an address, but is not a valid one; look for a typing error";
    if (*recipient.text)
        return "check that the address in the user is of this pool's chain, and of a form that it "
               "pays";
    return "check the user and the password; a solo pool wants your address as the user";
}
