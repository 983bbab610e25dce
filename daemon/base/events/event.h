/* Something that happened: a kind and its fields. Its text is made where it is shown.
 *
 * To add a kind, name it here, and give it a row and a sentence in event.c. */
#pragma once

#include "common/error.h"
#include "config/config.h"

/* The comments name the fields that a kind has beside its subject. */
enum event_kind {
    /* The subject is a device's id. */
    EVENT_DEVICE_READY,     /* device */
    EVENT_DEVICE_RECOVERED, /* device; it is ready after a failure */
    EVENT_DEVICE_FAILED,    /* reason */
    EVENT_DEVICE_PARKED,    /* reason, is_lasting */
    EVENT_DEVICE_HOT,       /* heat */
    EVENT_DEVICE_COOLED,
    EVENT_SENSOR_LOST, /* heat.limit, which cannot be kept without a temperature */
    EVENT_SENSOR_FOUND,
    EVENT_DEVICE_PAUSED, /* without a subject for all devices, as the next */
    EVENT_DEVICE_RESUMED,
    EVENT_HARDWARE_ERROR,
    EVENT_DEVICE_NOTICE, /* reason: what its worker says */

    /* The subject is a pool's name. */
    EVENT_POOL_LOGGED_IN,    /* url */
    EVENT_POOL_RECONNECTING, /* reason */
    EVENT_POOL_DOWN,         /* reason */
    EVENT_POOL_UP,           /* it gives jobs after it was down */
    EVENT_POOL_NOTICE,       /* reason: what its source says */
    EVENT_LOGIN_REFUSED,     /* reason, message; EVENT_POOL_DOWN tells the log */
    EVENT_PROTOCOL_BREACH,   /* reason, message */
    EVENT_PAYOUT_WARNING,    /* reason */
    EVENT_PAYOUT_GOOD,       /* payout; at first, and after a warning */
    EVENT_FIRST_SHARE,
    EVENT_BEST_SHARE,     /* share; it beats the best in the state folder */
    EVENT_SHARE_STALE,    /* reason, message */
    EVENT_SHARE_REJECTED, /* reason, message */
    EVENT_SHARES_WITHHELD,

    /* These have no subject. */
    EVENT_MINING_ON, /* pools; at first, and after no pool was up */
    EVENT_FAILOVER,  /* pools; other pools are mined than before, for whatever cause */
    EVENT_NO_POOL,

    /* The subject is the block's hash, as explorers show it. */
    EVENT_BLOCK, /* block, reason; when it is found, and at each later state */

    /* The subject is the name of a queue of background tasks. */
    EVENT_TASK_OVERDUE, /* reason */
    EVENT_TASK_FINISHED,

    /* The subject is the path of a file or a folder, and the reason is the whole sentence. */
    EVENT_STORAGE_FAILED,
    EVENT_STORAGE_RECOVERED,
    EVENT_RECORDS_MISSING, /* the subject names the cause; no later write brings them back */

    /* The subject names a problem of the list in report/problems/, and is not for people. */
    EVENT_PROBLEM,       /* problem, reason: its cause */
    EVENT_PROBLEM_ENDED, /* problem */

    /* These concern the daemon as a whole. */
    EVENT_RELOADED,      /* reason: what was not applied, if anything */
    EVENT_RELOAD_FAILED, /* reason */
    EVENT_STOOD_STILL,   /* seconds; the process was stopped, frozen or given no processor */
    EVENT_WOKE,          /* seconds, for which the machine was suspended */
    EVENT_CLIENTS_WAIT,  /* reason; the subject is the key of a socket or a port */

    EVENT_KINDS
};

/* Events of one topic and subject are the changes of one state: the latest says how things are.
 * One without a subject speaks for every subject of its topic. */
enum event_topic {
    TOPIC_NONE, /* the event changes no state */
    TOPIC_DEVICE_HEALTH,
    TOPIC_DEVICE_HEAT,
    TOPIC_DEVICE_SENSOR,
    TOPIC_DEVICE_PAUSE,
    TOPIC_POOL_HEALTH,
    TOPIC_PAYOUT,
    TOPIC_POOLS_MINED,
    TOPIC_BLOCK,
    TOPIC_TASK,
    TOPIC_STORAGE,
    TOPIC_CONFIGURATION,
    TOPIC_PROBLEM,
};

/* The texts are borrowed for the time of the call. They may be foreign, but hold no secret. */
struct event {
    enum event_kind kind;
    const char *subject; /* NULL if the kind has none */
    const char *reason;  /* NULL or "" if there is none */
    bool is_warning;     /* raises a notice or a block's state from the level "info" */
    union {
        struct {
            const char *name, *variant;
            double hashrate;
        } device;
        struct {
            double degrees;
            unsigned limit, resume_at;
        } heat;
        bool is_lasting; /* the cause is one that no retry can change */
        double seconds;
        const char *url;
        const char *message; /* the pool's, cut to one KiB; "" if there is none to show */
        struct {
            const char *address;
            double part; /* of the reward, from 0 to 1 */
        } payout;
        struct {
            const char *device;
            double difficulty; /* that its hash reached */
        } share;
        const char *pools; /* their names, with commas between */
        struct {
            const char *pool;
            const char *state;  /* "found", "accepted" and so on */
            const char *reward; /* "" if it is not known */
            uint64_t height;    /* 0 if it is not known */
            bool is_from_earlier_run;
            const char *network; /* "" if it is not known */
        } block;
        struct {
            const char *name; /* of this change: the problem's kind, or the name of its ending */
            const char *kind, *severity, *subject, *label, *title, *advice;
            enum notify_topic topic; /* 0 if no webhook is to be told */
            double patience;
            enum log_level level;
            bool is_logged; /* another event has logged the cause, or the end */
        } problem;
    };
};

/* What all events of a kind have in common. */
struct event_type {
    const char *name; /* for machines, such as "pool_down" */
    enum log_level level;
    enum event_topic topic;
};

extern const struct event_type event_types[EVENT_KINDS];

/* Returns the level at which the event is logged. */
enum log_level event_level(const struct event *event);

/* Returns the event as one line of printable text. */
struct error event_text(const struct event *event);
