#include "daemon/report/problems/problem.h"

#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/report/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* Within a severity, problems are listed in this order. */
static const struct problem_family *const families[] = {
    &block_problems,  &mining_problems, &pool_problems,    &node_problems,
    &device_problems, &daemon_problems, &webhook_problems,
};

const char *severity_name(enum severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : "warning";
}

bool problem_cause(struct problem *problem, const char *format, ...)
{
    char text[2 * ERROR_SIZE];
    FORMAT_ARGUMENTS(text, format);
    error_format(&problem->cause, "%s", text);
    return true;
}

bool problem_advice(struct problem *problem, const char *format, ...)
{
    char text[2 * ERROR_SIZE];
    FORMAT_ARGUMENTS(text, format);
    error_format(&problem->advice, "%s", text);
    return true;
}

void problem_phrase(char out[PROBLEM_TITLE_SIZE], const struct problem *problem, const char *words)
{
    struct error phrase;
    error_format(&phrase, "%s%s%s", problem->label, *problem->label ? " " : "", words);
    text_copy(out, PROBLEM_TITLE_SIZE, phrase.message);
}

static void add(struct problem_list *list, struct problem *problem)
{
    if (!*problem->title)
        problem_phrase(problem->title, problem, problem->kind->title);
    list->items = memory_resize(list->items, (list->count + 1) * sizeof *problem);
    size_t at = list->count++;
    for (; at && list->items[at - 1].severity < problem->severity; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = *problem;
}

void problems_find_family(struct problem_list *list, const struct problem_family *family,
                          const struct snapshot *snapshot)
{
    struct problem named = {.family = family, .since = snapshot->time};
    for (size_t index = 0; family->name(snapshot, index, &named); index++) {
        for (size_t i = 0; i < family->kind_count; i++) {
            struct problem problem = named;
            problem.kind = &family->kinds[i];
            problem.severity = problem.kind->severity;
            if (problem.kind->find(snapshot, index, &problem))
                add(list, &problem);
        }
    }
}

void problems_find(struct problem_list *list, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        problems_find_family(list, families[i], snapshot);
}

const struct problem *problems_latest(const struct problem_list *list, const char *kind)
{
    const struct problem *latest = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct problem *problem = &list->items[i];
        if (strcmp(problem->kind->name, kind) == 0 && (!latest || problem->since >= latest->since))
            latest = problem;
    }
    return latest;
}

void problems_free(struct problem_list *list)
{
    free(list->items);
    *list = (struct problem_list){0};
}
