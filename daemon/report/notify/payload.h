/* Notices in the form that a service takes, within that service's limits. */
#pragma once

#include "daemon/report/notify/notice.h"

struct payload {
    const char *content_type;
    const char *query; /* to add to the URL's, or NULL */
    char *body;        /* the caller frees it */
    size_t count;      /* how many of the notices it holds, from the first on */
    double spacing;    /* the mean seconds between two requests that the service allows */
};

/* `notices` is an array of one or more. All formats but JSON join as many as fit, one a line. */
struct payload payload_make(enum notify_format format, const json_t *notices);
