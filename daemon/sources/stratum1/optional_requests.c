#include "daemon/sources/stratum1/optional_requests.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    /* We suggest a difficulty that gives a share in at most so many seconds. Pools that adjust it
     * aim at 3 to 20, and so leave it alone. */
    SECONDS_A_SHARE = 8,
    /* Seconds within which a pool acts on a request, if it ever does. */
    REACTION_TIME = 1,
};

/* One early end may be chance. From the second on, their count less one is the set of requests that
 * are left out: first each alone, then both. */
enum {
    OMIT_SUGGESTION = 1,
    OMIT_EXTRANONCE = 2,
    OMIT_BOTH = 3,
};

static unsigned omitted(const struct reconnect_state *learnt)
{
    return learnt->early_ends ? learnt->early_ends - 1 : 0;
}

uint32_t optional_configure(struct optional_requests *requests)
{
    const struct protocol_setup *setup = requests->messages->setup;
    uint32_t mask = HEADER_ROLLING_MASK & ~setup->refused_bits;
    if (!mask || setup->config->version_rolling == CHOICE_OFF ||
        setup->learnt->configure == CONFIGURE_SUSPECTED ||
        setup->learnt->configure == CONFIGURE_OMITTED)
        return 0;
    messages_request(requests->messages, ID_CONFIGURE, "mining.configure",
                     json_pack("[[s] {so si}]", "version-rolling", "version-rolling.mask",
                               json_sprintf("%08x", mask), "version-rolling.min-bit-count", 1));
    return mask;
}

/* yiimp and Miningcore read "d=512" anywhere in the password, and ckpool's forks "diff=512". */
static bool names_a_difficulty(const char *password)
{
    for (const char *sign = password; (sign = strchr(sign, '=')); sign++) {
        size_t before = (size_t)(sign - password);
        bool has_key =
            (before >= 1 && sign[-1] == 'd') || (before >= 4 && strncmp(sign - 4, "diff", 4) == 0);
        if (has_key && (isdigit((uint8_t)sign[1]) || sign[1] == '.'))
            return true;
    }
    return false;
}

static bool is_suggestion_due(const struct optional_requests *requests)
{
    const struct protocol_setup *setup = requests->messages->setup;
    return requests->suggestion == 0 && setup->config->suggestion.choice != CHOICE_OFF &&
           !(omitted(setup->learnt) & OMIT_SUGGESTION) &&
           !names_a_difficulty(setup->config->password);
}

static void watch(struct optional_requests *requests, double now)
{
    requests->is_watching = true;
    requests->asked_at = now;
}

/* Fails if the difficulty depends on the rate, and that is not known. */
static bool suggest(struct optional_requests *requests, double hashrate, double now)
{
    const struct protocol_setup *setup = requests->messages->setup;
    double difficulty = setup->config->suggestion.difficulty;
    if (setup->config->suggestion.choice == CHOICE_AUTO) /* DATUM takes only powers of two. */
        difficulty = exp2(floor(log2(hashrate * SECONDS_A_SHARE / TARGET_HASHES_PER_DIFFICULTY)));
    if (!(difficulty > 0))
        return false;
    /* ckpool reads only an integer, and yiimp only a number with a point. */
    bool is_whole = difficulty >= 1 && !setup->learnt->suggests_before_login;
    requests->suggestion = is_whole ? floor(fmin(difficulty, 0x1p62)) : difficulty;
    messages_request(requests->messages, ID_SUGGEST, "mining.suggest_difficulty",
                     json_pack("[o]", is_whole ? json_integer((json_int_t)requests->suggestion)
                                               : json_real(difficulty)));
    watch(requests, now);
    return true;
}

bool optional_before_login(struct optional_requests *requests, double hashrate, bool is_overdue,
                           double now)
{
    return !requests->messages->setup->learnt->suggests_before_login ||
           !is_suggestion_due(requests) || suggest(requests, hashrate, now) || is_overdue;
}

static void suggest_after_login(struct optional_requests *requests, double hashrate, double now)
{
    if (!requests->messages->setup->learnt->suggests_before_login && is_suggestion_due(requests))
        suggest(requests, hashrate, now);
}

static void tell_omission(const struct protocol_setup *setup, const char *method)
{
    source_notice(&setup->listener, LOG_LEVEL_INFO,
                  "connections ended after %s, so this one does without it", method);
}

void optional_after_login(struct optional_requests *requests, double hashrate, double now)
{
    const struct protocol_setup *setup = requests->messages->setup;
    if (setup->learnt->configure == CONFIGURE_OMITTED)
        tell_omission(setup, "mining.configure");
    if (setup->config->suggestion.choice != CHOICE_OFF && omitted(setup->learnt) & OMIT_SUGGESTION)
        tell_omission(setup, "mining.suggest_difficulty");
    if (setup->config->extranonce_subscribe && omitted(setup->learnt) & OMIT_EXTRANONCE)
        tell_omission(setup, "mining.extranonce.subscribe");
    if (setup->config->extranonce_subscribe && !(omitted(setup->learnt) & OMIT_EXTRANONCE))
        messages_request(requests->messages, ID_EXTRANONCE, "mining.extranonce.subscribe",
                         json_array());
    suggest_after_login(requests, hashrate, now);
    watch(requests, now);
}

void optional_note_reply(struct optional_requests *requests, bool is_granted, double now)
{
    requests->is_suggestion_granted = is_granted && requests->suggestion > 0;
    requests->granted_at = now;
}

void optional_note_difficulty(struct optional_requests *requests, double difficulty)
{
    /* The first one follows the log-in, and may have been on its way as we made the suggestion. */
    bool is_first = requests->difficulties++ == 0;
    if (requests->suggestion > 0 && (!is_first || difficulty == requests->suggestion))
        requests->is_suggestion_settled = true;
}

bool optional_note_job(struct optional_requests *requests)
{
    struct reconnect_state *learnt = requests->messages->setup->learnt;
    requests->has_had_job = true;
    if (learnt->configure == CONFIGURE_SUSPECTED) {
        learnt->configure = CONFIGURE_RETRIED;
        return false;
    }
    if (learnt->configure == CONFIGURE_RETRIED)
        learnt->configure = CONFIGURE_SENT;
    return true;
}

bool optional_tick(struct optional_requests *requests, double hashrate, double now)
{
    struct reconnect_state *learnt = requests->messages->setup->learnt;
    suggest_after_login(requests, hashrate, now);
    if (requests->is_watching && now - requests->asked_at > REACTION_TIME) {
        requests->is_watching = false;
        if (!omitted(learnt) && !is_suggestion_due(requests))
            learnt->early_ends = 0;
    }
    /* yiimp and its forks take up a suggestion without saying what they made of it. They do state
     * the difficulty after a log-in. */
    if (learnt->suggests_before_login || !requests->is_suggestion_granted ||
        requests->is_suggestion_settled || now - requests->granted_at <= REACTION_TIME)
        return true;
    learnt->suggests_before_login = true;
    return false;
}

void optional_note_end(struct optional_requests *requests)
{
    const struct protocol_setup *setup = requests->messages->setup;
    struct reconnect_state *learnt = setup->learnt;
    /* Where it ends early even without a request, that request is not the cause. */
    if (requests->is_watching)
        learnt->early_ends = omitted(learnt) == OMIT_BOTH ? 0 : learnt->early_ends + 1;
    if (requests->has_had_job || requests->is_watching ||
        setup->config->version_rolling == CHOICE_OFF)
        return;
    if (learnt->configure == CONFIGURE_SENT)
        learnt->configure = CONFIGURE_SUSPECTED;
    else
        learnt->configure =
            learnt->configure == CONFIGURE_RETRIED ? CONFIGURE_OMITTED : CONFIGURE_SENT;
}
