#include "daemon/mining/devices/kernel_trouble.h"

#include <math.h>

/* A retry that fails costs some seconds of mining at most, so each wait is four times the last. */
enum {
    FIRST_WAIT = 60,
    LONGEST_WAIT = 4 * 3600,
    /* After so long without a failure, the next one is taken for a new fault. */
    FORGOTTEN_AFTER = 24 * 3600,
};

void kernel_trouble_add(struct kernel_trouble *trouble, const struct left_out *report, double now)
{
    if (!trouble->left_out) {
        bool is_new = trouble->wait == 0 || now - trouble->failed_at > FORGOTTEN_AFTER;
        trouble->wait = is_new ? FIRST_WAIT : fmin(4 * trouble->wait, LONGEST_WAIT);
    }
    trouble->left_out |= report->variants;
    trouble->reason = report->reason;
    trouble->failed_at = now;
    trouble->retry_at = now + trouble->wait;
}

bool kernel_trouble_retry(struct kernel_trouble *trouble, double now)
{
    if (!trouble->left_out || now < trouble->retry_at)
        return false;
    trouble->left_out = 0;
    return true;
}

void kernel_trouble_ready(struct kernel_trouble *trouble)
{
    if (!trouble->left_out)
        trouble->reason = (struct error){""};
}
