#include "daemon/sources/node/rejections.h"

#include "common/memory.h"

#include <string.h>

enum {
    /* One block may be lost to a race, or to a clock that is being set. So many are no accident. */
    MAX_IN_A_ROW = 3,
    /* Seconds by which two readings of a node's start may differ, though it has not restarted. */
    START_TOLERANCE = 5,
};

/* A block that we built well can get these, because the clock or the chain has changed under it. */
static bool may_be_bad_luck(const char *reason)
{
    static const char *const reasons[] = {"time-too-", "prevblk", "duplicate-invalid",
                                          "checkpoint"};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (strstr(reason, reasons[i]))
            return true;
    return false;
}

void rejections_note_success(struct node *node)
{
    node->memory->rejections.in_a_row = 0;
}

void rejections_note(struct node *node, const char *reason)
{
    struct node_memory *memory = node->memory;
    if (reason && !may_be_bad_luck(reason)) {
        memory->rejections.node_started = node->started;
        memory->rejections.failure = failure_make(
            FAILURE_BLOCKS_REFUSED,
            "if its chain has several algorithms, set the node's to sha256d, and otherwise mine it "
            "through a pool; mining stays stopped until the node or hashwarp is restarted",
            "the node rejected our block (%s), so it would reject the next too", reason);
        node_end(node, memory->rejections.failure);
    } else if (++memory->rejections.in_a_row >= MAX_IN_A_ROW) {
        node_end(node, failure_make(FAILURE_BLOCKS_LOST, NULL,
                                    "the node has turned down our last %u blocks (%s)",
                                    memory->rejections.in_a_row,
                                    reason ? reason : "it keeps them off its best chain"));
    }
}

struct failure rejections_lasting_failure(const struct node *node)
{
    const struct node_memory *memory = node->memory;
    bool has_restarted = node->started > memory->rejections.node_started + START_TOLERANCE;
    return has_restarted ? (struct failure){.cause = FAILURE_NONE} : memory->rejections.failure;
}
