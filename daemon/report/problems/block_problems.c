/* The problems of found blocks. The log and the webhooks are told of each state of a block as it
 * changes, so these are not told again. */
#include "common/memory.h"
#include "common/text/hex.h"
#include "daemon/report/snapshot.h"

#include <inttypes.h>

static const struct found_block *block_at(const struct snapshot *snapshot, size_t index)
{
    return &snapshot->troubled_blocks[index];
}

static bool is_lost(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct found_block *block = block_at(snapshot, index);
    if (!found_block_is_recent_fault(block, snapshot->time))
        return false;
    out->since = block->changed;
    problem_cause(out, "it was mined for %s, and was %s%s%s", block->source,
                  block_state_name(block->state), *block->reason ? ": " : "", block->reason);
    if (block->state == BLOCK_ORPHANED)
        return problem_advice(
            out, "if that happens often, check that the node is well connected to its peers");
    return problem_advice(out, block->is_from_node
                                   ? "the node's own log may tell more; \"hashwarp doctor\" has "
                                     "the node check a block of ours"
                                   : "ask the pool's operator why, and give them the block's hash");
}

static bool is_undelivered(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    const struct found_block *block = block_at(snapshot, index);
    out->since = block->time;
    return found_block_is_waiting(block) &&
           problem_cause(out, "%s has given no verdict on it%s%s", block->source,
                         *block->reason ? ": " : "", block->reason) &&
           problem_advice(out, "bring that node back soon; the block is kept, and is sent again "
                               "until a node judges it");
}

static const struct problem_kind kinds[] = {
    {"block_lost", "was lost", SEVERITY_ERROR, is_lost, .telling = TELL_NOTHING},
    {"block_undelivered", "cannot be delivered", SEVERITY_ERROR, is_undelivered,
     .telling = TELL_NOTHING},
};

static bool name_block(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    if (index >= snapshot->troubled_block_count)
        return false;
    const struct found_block *block = block_at(snapshot, index);
    hex_encode_hash(out->subject, block->share.hash);
    char name[32] = "a block";
    if (block->height)
        snprintf(name, sizeof name, "block %" PRIu32, block->height);
    snprintf(out->label, sizeof out->label, block->reward ? "%s (%s)" : "%s", name,
             found_block_reward(block).text);
    return true;
}

const struct problem_family block_problems = {kinds, COUNT_OF(kinds), NOTIFY_BLOCK, name_block};
