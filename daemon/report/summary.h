/* A snapshot as one line, for the log and for `systemctl status`. */
#pragma once

#include "daemon/report/snapshot.h"

/* Writes the state, the rate, the pools being mined, the counts of shares and the worst problem
 * into `line`. */
void status_summarize(const struct snapshot *snapshot, struct error *line);
