/* The variants of the kernel that have failed on one GPU. Its workers do without them for a while,
 * and then try them again, since most faults pass. Nothing of this outlasts the daemon. */
#pragma once

#include "common/worker/message.h"

/* It starts zeroed. */
struct kernel_trouble {
    uint32_t left_out;   /* for the next worker; 0 again once the variants are being retried */
    struct error reason; /* "" unless a variant has failed and has not passed since */
    double failed_at, retry_at;
    double wait; /* the seconds from the latest failure to its retry */
};

/* Takes a worker's LEFT_OUT. */
void kernel_trouble_add(struct kernel_trouble *trouble, const struct left_out *report, double now);

/* Returns true, once, when it is time to start a worker that tries every variant again. */
bool kernel_trouble_retry(struct kernel_trouble *trouble, double now);

/* A worker is ready. If it has left nothing out, the trouble is over. */
void kernel_trouble_ready(struct kernel_trouble *trouble);
