#include "daemon/sources/node/pacing.h"

#include "daemon/chain/retarget.h"

#include <math.h>
#include <string.h>

/* That of the bits 0x1e0377ae, rounded up. */
static const double lowest_signet_difficulty = 0.001127;

struct failure pacing_check(const struct node *node)
{
    const struct chain_identity *identity = &node->identity;
    double limit = node->setup.config->max_difficulty;
    if (limit > 0 && identity->chain != &chain_unknown &&
        (!chain_is_test(identity) || !identity->chain->has_bitcoin_retarget))
        return failure_make(
            FAILURE_SETTING, "remove the key, and use block_interval if need be",
            "max_difficulty is for Bitcoin's test networks, but the node is on %s (%s)",
            identity->chain->title, identity->network);
    if (limit > 0 && limit < lowest_signet_difficulty && strcmp(identity->network, "signet") == 0)
        return failure_make(FAILURE_SETTING, "raise max_difficulty",
                            "a signet's difficulty never goes under %g", lowest_signet_difficulty);
    return (struct failure){.cause = FAILURE_NONE};
}

void pacing_note_tip(struct pacing *pacing, struct node *node, const uint8_t hash[HASH_SIZE],
                     uint32_t height, double now)
{
    if (node->has_tip && memcmp(node->tip, hash, HASH_SIZE) == 0)
        return;
    pacing->tip_came = now;
    pacing->has_seen_tip_come = node->has_tip;
    node->has_tip = true;
    memcpy(node->tip, hash, HASH_SIZE);
    node->tip_height = height;
}

/* Returns the time in the tip's header, or 0 if the node has not told it. */
static double tip_time(const struct node *node)
{
    return memcmp(node->report.tip, node->tip, HASH_SIZE) == 0 ? node->report.tip_time : 0;
}

void pacing_note_template(struct pacing *pacing, struct node *node,
                          const struct block_template *template, double now)
{
    const struct job *job = &template->job;
    double limit = node->setup.config->max_difficulty;
    bool is_first = !node->has_tip;
    pacing_note_tip(pacing, node, job->previous_hash, template->plan.height - 1, now);
    if (is_first && tip_time(node) > 0)
        pacing->tip_came -= fmax(job->time - tip_time(node), 0);
    pacing->template_came = now;
    pacing->template_time = job->time;
    pacing->spacing = limit > 0 ? retarget_spacing(target_difficulty(job->target.bytes), limit) : 0;
}

double pacing_rest_ends(const struct pacing *pacing, const struct node *node)
{
    double by_interval = pacing->tip_came + node->setup.config->block_interval;
    if (pacing->spacing == 0)
        return by_interval;
    if (tip_time(node) == 0)
        return fmax(by_interval, pacing->tip_came + pacing->spacing);
    double left = tip_time(node) + pacing->spacing - pacing->template_time;
    return fmax(by_interval, pacing->template_came + left);
}

double pacing_interval(const struct pacing *pacing, const struct node *node)
{
    return fmax(node->setup.config->block_interval, pacing->spacing);
}
