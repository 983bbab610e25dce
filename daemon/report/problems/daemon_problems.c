/* The problems of the daemon's own parts, which warnings.h collects from their events. */
#include "common/memory.h"
#include "common/text/text.h"
#include "daemon/report/snapshot.h"

static bool find_warning(const struct warning *warning, enum event_kind kind, const char *advice,
                         struct problem *out)
{
    if (warning->kind != kind)
        return false;
    text_copy(out->title, sizeof out->title, out->kind->title); /* the cause names the subject */
    return problem_cause(out, "%s", warning->text.message) && problem_advice(out, "%s", advice);
}

static bool cannot_save(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    return find_warning(&snapshot->warnings[index], EVENT_STORAGE_FAILED,
                        "check the disk's free space, and the permissions", out);
}

static bool lacks_records(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    return find_warning(&snapshot->warnings[index], EVENT_RECORDS_MISSING,
                        "the list of blocks and the totals may be short; look for the disk's "
                        "errors in \"dmesg\", and restart the daemon to clear this",
                        out);
}

static bool is_overdue(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    return find_warning(&snapshot->warnings[index], EVENT_TASK_OVERDUE,
                        "look for the errors of a disk or a driver in \"dmesg\"", out);
}

static bool has_failed_to_reload(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    return find_warning(&snapshot->warnings[index], EVENT_RELOAD_FAILED,
                        "fix the file, and run \"hashwarp reload\"", out);
}

static bool needs_restart(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    return find_warning(&snapshot->warnings[index], EVENT_RELOADED,
                        "restart the daemon to apply the rest", out);
}

static const struct problem_kind kinds[] = {
    {"storage_failed", "something cannot be saved", SEVERITY_WARNING, cannot_save,
     .telling = TELL_ADVICE},
    {"records_missing", "some stored records are missing", SEVERITY_WARNING, lacks_records,
     .telling = TELL_ADVICE},
    {"task_overdue", "a disk or a driver does not answer", SEVERITY_WARNING, is_overdue,
     .telling = TELL_ADVICE},
    {"reload_failed", "the configuration was not reloaded", SEVERITY_WARNING, has_failed_to_reload,
     .telling = TELL_ADVICE},
    {"restart_needed", "part of the configuration is not in effect", SEVERITY_WARNING,
     needs_restart, .telling = TELL_ADVICE},
};

static bool name_part(const struct snapshot *snapshot, size_t index, struct problem *out)
{
    if (index >= snapshot->warning_count)
        return false;
    text_copy(out->label, sizeof out->label, snapshot->warnings[index].subject);
    return true;
}

const struct problem_family daemon_problems = {kinds, COUNT_OF(kinds), NOTIFY_DAEMON, name_part};
