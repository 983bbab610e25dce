/* Whether all is well is decided in this folder, and nowhere else. A problem is one trouble of one
 * subject, which is a device, a pool, a block or a part of the daemon. Problems are found anew in
 * each snapshot, so a problem ends when its cause does. Every view shows the same list.
 *
 * To add a kind, give it a row and a finder in its subject's file, a case in that file's test (in
 * test/unit/problems/), and a row in docs/troubleshooting.md. */
#pragma once

#include "common/error.h"
#include "config/config.h"

struct snapshot;

enum severity {
    SEVERITY_WARNING, /* mining pays less than it could, or may soon stop paying */
    SEVERITY_ERROR,   /* work or a reward is being lost */
    SEVERITIES
};

enum {
    PROBLEM_SUBJECT_SIZE = 72, /* holds a block's hash or a pool's name */
    PROBLEM_TITLE_SIZE = 256,
    /* Seconds for which a mishap that is over stays in the list, so that an owner who looks now and
     * then learns of it. */
    PROBLEM_AFTERMATH = 3600,
};

/* Its texts are printable, hold no secret, and begin in lower case, as a line of the log does. */
struct problem {
    const struct problem_family *family;
    const struct problem_kind *kind;
    enum severity severity;
    double since; /* Unix */
    /* A pool's name, a device's id or a block's hash; "" for a part of the daemon. */
    char subject[PROBLEM_SUBJECT_SIZE];
    char label[PROBLEM_TITLE_SIZE]; /* the subject in words: "gpu0", "node main", "webhook 1" */
    char title[PROBLEM_TITLE_SIZE]; /* "gpu0 is too hot" */
    struct error cause, advice;
};

/* What the log and the webhooks are told when a problem of a kind begins and ends. */
enum problem_telling {
    TELL_ALL,
    /* An event logs the cause at the very moment, and another its end. The log adds the advice. */
    TELL_ADVICE,
    /* It is the aftermath of something that they were told of when it happened. */
    TELL_NOTHING,
};

/* How the end of a problem is told, where "problem_ended" would say too little. */
struct problem_ending {
    const char *name;  /* such as "device_cooled" */
    const char *title; /* follows the subject's label */
};

struct problem_kind {
    const char *name;       /* for machines, such as "device_hot" */
    const char *title;      /* follows the subject's label: "is too hot" */
    enum severity severity; /* the usual one, which is also its level in the log */
    /* Returns whether the subject at `index` has this problem. If so, it has set the cause and the
     * advice. It may also set the severity, the title and, where the snapshot tells it, `since`. */
    bool (*find)(const struct snapshot *snapshot, size_t index, struct problem *out);
    enum problem_telling telling;
    const struct problem_ending *ending; /* NULL for the usual one */
    double patience;                     /* seconds that it must last before a webhook is told */
};

/* The kinds of problem that one sort of subject can have. */
struct problem_family {
    const struct problem_kind *kinds;
    size_t kind_count;
    enum notify_topic topic;
    /* Sets `label`, and `subject` if there is one. Returns false beyond the last subject. */
    bool (*name)(const struct snapshot *snapshot, size_t index, struct problem *out);
};

extern const struct problem_family block_problems, pool_problems, node_problems, mining_problems,
    device_problems, daemon_problems, webhook_problems;

/* It starts zeroed. Errors come before warnings. */
struct problem_list {
    struct problem *items;
    size_t count;
};

/* Returns "warning" or "error". */
const char *severity_name(enum severity severity);

/* For a finder: these set the cause and the advice, and return true. */
bool problem_cause(struct problem *problem, const char *format, ...) PRINTF_LIKE(2);
bool problem_advice(struct problem *problem, const char *format, ...) PRINTF_LIKE(2);

/* Writes `words` about the problem's subject, after its label if it has one. */
void problem_phrase(char out[PROBLEM_TITLE_SIZE], const struct problem *problem, const char *words);

/* Adds the problems that the snapshot shows: those of one family, or of all. `since` is the
 * snapshot's time unless the finder knows better. */
void problems_find_family(struct problem_list *list, const struct problem_family *family,
                          const struct snapshot *snapshot);
void problems_find(struct problem_list *list, const struct snapshot *snapshot);

/* Returns the problem of this kind that began last, or NULL. */
const struct problem *problems_latest(const struct problem_list *list, const char *kind);

/* Leaves the list empty. */
void problems_free(struct problem_list *list);
