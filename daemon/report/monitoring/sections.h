/* The records of each cgminer API command, with cgminer's keys, order and units: rates in MH/s and
 * parts in percent. Counters of machinery that hashwarp lacks, such as discarded work, are 0. */
#pragma once

#include "daemon/report/monitoring/record.h"
#include "daemon/report/snapshot.h"

/* Each of these writes the records of the command that it is named for. */
void sections_version(struct record_writer *writer, const struct snapshot *snapshot);
void sections_config(struct record_writer *writer, const struct snapshot *snapshot);
void sections_summary(struct record_writer *writer, const struct snapshot *snapshot);
void sections_pools(struct record_writer *writer, const struct snapshot *snapshot);
void sections_devs(struct record_writer *writer, const struct snapshot *snapshot);
void sections_devdetails(struct record_writer *writer, const struct snapshot *snapshot);
void sections_stats(struct record_writer *writer, const struct snapshot *snapshot);
