/* A notice is what a webhook is told of an event. It is the object that the format "json" sends,
 * and is kept as such; docs/notifications.md lists its fields. */
#pragma once

#include "daemon/base/events/event.h"

#include <jansson.h>

/* Returns the topic under which webhooks hear of the event, or 0 if they do not. */
enum notify_topic notice_topic_of(const struct event *event);

/* The caller owns the results. */
json_t *notice_from_event(const struct event *event);
json_t *notice_for_test(void);

/* Makes a notice the summary of `changes` changes of state in `seconds`, of which it is the last.
 */
void notice_summarize(json_t *notice, unsigned changes, double seconds);

/* Returns the notice's sentence, or NULL if the value is no notice. */
const char *notice_text(const json_t *notice);

bool notice_is_block(const json_t *notice);
