#include "daemon/base/events/event.h"

#include "common/text/units.h"

#include <inttypes.h>
#include <string.h>

const struct event_type event_types[EVENT_KINDS] = {
    [EVENT_DEVICE_READY] = {"device_ready", LOG_LEVEL_INFO, TOPIC_DEVICE_HEALTH},
    [EVENT_DEVICE_RECOVERED] = {"device_recovered", LOG_LEVEL_INFO, TOPIC_DEVICE_HEALTH},
    [EVENT_DEVICE_FAILED] = {"device_failed", LOG_LEVEL_ERROR, TOPIC_DEVICE_HEALTH},
    [EVENT_DEVICE_PARKED] = {"device_parked", LOG_LEVEL_ERROR, TOPIC_DEVICE_HEALTH},
    [EVENT_DEVICE_HOT] = {"device_hot", LOG_LEVEL_WARNING, TOPIC_DEVICE_HEAT},
    [EVENT_DEVICE_COOLED] = {"device_cooled", LOG_LEVEL_INFO, TOPIC_DEVICE_HEAT},
    [EVENT_SENSOR_LOST] = {"sensor_lost", LOG_LEVEL_WARNING, TOPIC_DEVICE_SENSOR},
    [EVENT_SENSOR_FOUND] = {"sensor_found", LOG_LEVEL_INFO, TOPIC_DEVICE_SENSOR},
    [EVENT_DEVICE_PAUSED] = {"device_paused", LOG_LEVEL_INFO, TOPIC_DEVICE_PAUSE},
    [EVENT_DEVICE_RESUMED] = {"device_resumed", LOG_LEVEL_INFO, TOPIC_DEVICE_PAUSE},
    [EVENT_HARDWARE_ERROR] = {"hardware_error", LOG_LEVEL_WARNING, TOPIC_NONE},
    [EVENT_DEVICE_NOTICE] = {"device_notice", LOG_LEVEL_INFO, TOPIC_NONE},

    [EVENT_POOL_LOGGED_IN] = {"pool_logged_in", LOG_LEVEL_INFO, TOPIC_NONE},
    [EVENT_POOL_RECONNECTING] = {"pool_reconnecting", LOG_LEVEL_INFO, TOPIC_NONE},
    [EVENT_POOL_DOWN] = {"pool_down", LOG_LEVEL_WARNING, TOPIC_POOL_HEALTH},
    [EVENT_POOL_UP] = {"pool_up", LOG_LEVEL_INFO, TOPIC_POOL_HEALTH},
    [EVENT_POOL_NOTICE] = {"pool_notice", LOG_LEVEL_INFO, TOPIC_NONE},
    [EVENT_LOGIN_REFUSED] = {"login_refused", LOG_LEVEL_DEBUG, TOPIC_NONE},
    [EVENT_PROTOCOL_BREACH] = {"protocol_breach", LOG_LEVEL_WARNING, TOPIC_NONE},
    [EVENT_PAYOUT_WARNING] = {"payout_warning", LOG_LEVEL_WARNING, TOPIC_PAYOUT},
    [EVENT_PAYOUT_GOOD] = {"payout_good", LOG_LEVEL_INFO, TOPIC_PAYOUT},
    [EVENT_FIRST_SHARE] = {"first_share", LOG_LEVEL_INFO, TOPIC_NONE},
    [EVENT_BEST_SHARE] = {"best_share", LOG_LEVEL_DEBUG, TOPIC_NONE},
    [EVENT_SHARE_STALE] = {"share_stale", LOG_LEVEL_INFO, TOPIC_NONE},
    [EVENT_SHARE_REJECTED] = {"share_rejected", LOG_LEVEL_WARNING, TOPIC_NONE},
    [EVENT_SHARES_WITHHELD] = {"shares_withheld", LOG_LEVEL_WARNING, TOPIC_NONE},

    [EVENT_MINING_ON] = {"mining_on", LOG_LEVEL_INFO, TOPIC_POOLS_MINED},
    [EVENT_FAILOVER] = {"failover", LOG_LEVEL_INFO, TOPIC_POOLS_MINED},
    [EVENT_NO_POOL] = {"no_pool", LOG_LEVEL_WARNING, TOPIC_POOLS_MINED},

    [EVENT_BLOCK] = {"block", LOG_LEVEL_INFO, TOPIC_BLOCK},

    [EVENT_TASK_OVERDUE] = {"task_overdue", LOG_LEVEL_WARNING, TOPIC_TASK},
    [EVENT_TASK_FINISHED] = {"task_finished", LOG_LEVEL_INFO, TOPIC_TASK},

    [EVENT_STORAGE_FAILED] = {"storage_failed", LOG_LEVEL_WARNING, TOPIC_STORAGE},
    [EVENT_STORAGE_RECOVERED] = {"storage_recovered", LOG_LEVEL_INFO, TOPIC_STORAGE},
    [EVENT_RECORDS_MISSING] = {"records_missing", LOG_LEVEL_WARNING, TOPIC_STORAGE},

    [EVENT_PROBLEM] = {"problem", LOG_LEVEL_WARNING, TOPIC_PROBLEM},
    [EVENT_PROBLEM_ENDED] = {"problem_ended", LOG_LEVEL_INFO, TOPIC_PROBLEM},

    [EVENT_RELOADED] = {"reloaded", LOG_LEVEL_INFO, TOPIC_CONFIGURATION},
    [EVENT_RELOAD_FAILED] = {"reload_failed", LOG_LEVEL_ERROR, TOPIC_CONFIGURATION},
    [EVENT_STOOD_STILL] = {"stood_still", LOG_LEVEL_WARNING, TOPIC_NONE},
    [EVENT_WOKE] = {"woke", LOG_LEVEL_INFO, TOPIC_NONE},
    [EVENT_CLIENTS_WAIT] = {"clients_wait", LOG_LEVEL_WARNING, TOPIC_NONE},
};

enum log_level event_level(const struct event *event)
{
    /* What another event has logged is no second warning: it only adds advice, or nothing. */
    if (event_types[event->kind].topic == TOPIC_PROBLEM && event->problem.is_logged)
        return event->kind == EVENT_PROBLEM ? LOG_LEVEL_INFO : LOG_LEVEL_DEBUG;
    if (event->kind == EVENT_PROBLEM)
        return event->problem.level;
    return event->is_warning ? LOG_LEVEL_WARNING : event_types[event->kind].level;
}

static struct error line(const char *format, ...) PRINTF_LIKE(1);

static struct error line(const char *format, ...)
{
    char raw[2 * ERROR_SIZE];
    FORMAT_ARGUMENTS(raw, format);
    struct error text;
    error_format(&text, "%s", raw);
    return text;
}

static struct error block_text(const struct event *event, const char *reason)
{
    struct error text = line("pool %s: found block %s", event->block.pool, event->subject);
    if (strcmp(event->block.state, "found") != 0)
        text = line("pool %s: %sblock %s is %s", event->block.pool,
                    event->block.is_from_earlier_run ? "the stored " : "", event->subject,
                    event->block.state);
    if (*reason)
        text = line("%s: %s", text.message, reason);
    if (event->block.height)
        text = line("%s; height %" PRIu64, text.message, event->block.height);
    if (event->block.reward && *event->block.reward)
        text = line("%s; reward %s", text.message, event->block.reward);
    return text;
}

struct error event_text(const struct event *event)
{
    const char *subject = event->subject, *reason = event->reason ? event->reason : "";
    switch (event->kind) {
    case EVENT_DEVICE_READY:
    case EVENT_DEVICE_RECOVERED:
        return line("%s: ready: %s (%s, about %s)", subject, event->device.name,
                    event->device.variant, units_rate(event->device.hashrate).text);
    case EVENT_DEVICE_FAILED:
    case EVENT_DEVICE_NOTICE:
        return line("%s: %s", subject, reason);
    case EVENT_DEVICE_PARKED:
        return line("%s: %s; parked until \"hashwarp resume\"%s", subject, reason,
                    event->is_lasting ? " or a reload"
                                      : ", a reload or the next retry in a minute");
    case EVENT_DEVICE_HOT:
        return line("%s: %.0f C is above the limit of %u C; pausing until it is down to %u C",
                    subject, event->heat.degrees, event->heat.limit, event->heat.resume_at);
    case EVENT_DEVICE_COOLED:
        return line("%s: cool enough again", subject);
    case EVENT_SENSOR_LOST:
        return line("%s: its temperature cannot be read, so the limit of %u C is not kept", subject,
                    event->heat.limit);
    case EVENT_SENSOR_FOUND:
        return line("%s: its heat limit no longer lacks a sensor", subject);
    case EVENT_DEVICE_PAUSED:
        return line("%s: paused", subject ? subject : "all devices");
    case EVENT_DEVICE_RESUMED:
        return line("%s: resumed", subject ? subject : "all devices");
    case EVENT_HARDWARE_ERROR:
        return line("%s: hardware error: a hit failed the check on the CPU, and was not submitted",
                    subject);

    case EVENT_POOL_LOGGED_IN:
        return line("pool %s: logged in at %s", subject, event->url);
    case EVENT_POOL_RECONNECTING:
        return line("pool %s: %s; connecting again", subject, reason);
    case EVENT_POOL_DOWN:
        return line("pool %s is down: %s", subject, reason);
    case EVENT_POOL_UP:
        return line("pool %s is up again", subject);
    case EVENT_POOL_NOTICE:
    case EVENT_LOGIN_REFUSED:
    case EVENT_PROTOCOL_BREACH:
    case EVENT_PAYOUT_WARNING:
        return line("pool %s: %s", subject, reason);
    case EVENT_PAYOUT_GOOD:
        return line("pool %s: its job pays %.4g%% of the reward to %s", subject,
                    100 * event->payout.part, event->payout.address);
    case EVENT_FIRST_SHARE:
        return line("pool %s: accepted the first share", subject);
    case EVENT_BEST_SHARE:
        return line("pool %s: the best share so far, of difficulty %s, from %s", subject,
                    units_difficulty(event->share.difficulty).text, event->share.device);
    case EVENT_SHARE_STALE:
        return line("pool %s: share stale: %s", subject, reason);
    case EVENT_SHARE_REJECTED:
        return line("pool %s: share rejected: %s", subject, reason);
    case EVENT_SHARES_WITHHELD:
        return line("pool %s: too many shares await its reply; withholding new ones", subject);

    case EVENT_MINING_ON:
        return line("mining on %s", event->pools);
    case EVENT_FAILOVER:
        return line("switching to %s", event->pools);
    case EVENT_NO_POOL:
        return line("no pool is up, so nothing is being mined");

    case EVENT_BLOCK:
        return block_text(event, reason);

    case EVENT_TASK_OVERDUE:
        return line("%s %s; all else goes on meanwhile", subject, reason);
    case EVENT_TASK_FINISHED:
        return line("%s has ended at last", subject);

    case EVENT_STORAGE_FAILED:
    case EVENT_STORAGE_RECOVERED:
    case EVENT_RECORDS_MISSING:
        return line("%s", reason);

    case EVENT_PROBLEM:
        if (!event->problem.is_logged)
            return line("%s: %s; %s", event->problem.title, reason, event->problem.advice);
        return line("%s%s%s", event->problem.label, *event->problem.label ? ": " : "",
                    event->problem.advice);
    case EVENT_PROBLEM_ENDED:
        return line("%s", event->problem.title);

    case EVENT_RELOADED:
        return line("reloaded the configuration%s%s", *reason ? "; " : "", reason);
    case EVENT_RELOAD_FAILED:
        return line("the reload changed nothing: %s", reason);
    case EVENT_STOOD_STILL:
        return line(
            "the daemon stood still for %.0f s: it was stopped, frozen or given no processor",
            event->seconds);
    case EVENT_WOKE:
        return line("the machine was suspended for %.0f s; connecting to the pools again",
                    event->seconds);
    case EVENT_CLIENTS_WAIT:
        return line("%s: clients have to wait: %s; if this lasts, raise the limit on open files",
                    subject, reason);
    case EVENT_KINDS:
        break;
    }
    return line("an event of no known kind");
}
