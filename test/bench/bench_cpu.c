/* Each CPU scanner's speed on one thread, by the number of versions that share a schedule.
 * It counts the thread's CPU time, and takes the trials in turn, so that load treats all alike. */
#include "common/cpu/scanner.h"
#include "common/memory.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TRIALS = 7,
    MAX_SCANNERS = 8,
};

static const double trial_seconds = 0.03;
static const uint32_t version_counts[] = {1, 4, 16, WORK_MAX_VERSIONS};

static int ascending(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

int main(void)
{
    if (sodium_init() < 0)
        return 1;
    double rates[MAX_SCANNERS][COUNT_OF(version_counts)][TRIALS] = {0};
    const struct scanner *scanner;
    for (size_t trial = 0; trial < TRIALS; trial++)
        for (size_t i = 0; i < MAX_SCANNERS && (scanner = scanner_at(i)); i++)
            for (size_t j = 0; j < COUNT_OF(version_counts); j++)
                rates[i][j][trial] = scanner_measure(scanner, version_counts[j], trial_seconds);

    printf("Millions of hashes a CPU second: the median of %d trials (lowest-highest)\n\n", TRIALS);
    for (size_t i = 0; i < MAX_SCANNERS && (scanner = scanner_at(i)); i++) {
        struct error error;
        if (!scanner_test(scanner, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        for (size_t j = 0; j < COUNT_OF(version_counts); j++) {
            double *trials = rates[i][j];
            qsort(trials, TRIALS, sizeof *trials, ascending);
            printf("%-9s %4u versions %7.1f (%.1f-%.1f)\n", scanner->name, version_counts[j],
                   trials[TRIALS / 2] / 1e6, trials[0] / 1e6, trials[TRIALS - 1] / 1e6);
        }
    }
    return 0;
}
