/* A snapshot in Prometheus's text format. docs/monitoring.md lists the metrics. */
#pragma once

#include "daemon/report/snapshot.h"

#include <stdio.h>

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Writes every metric. A value that is not known has no sample. */
void metrics_write(FILE *out, const struct snapshot *snapshot);
