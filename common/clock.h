/* Time, in seconds. Logic takes `now` as an argument, so that tests need no sleep. */
#pragma once

#include <time.h>

/* Returns the time on a clock that never steps, and stops while the machine is suspended. Its
 * origin is arbitrary. Every `now` and deadline is on this clock. */
double clock_now(void);

/* Returns for how long the machine has been suspended in all, since it booted. */
double clock_asleep(void);

/* Returns the time since the Unix epoch, for what is shown or stored. */
double clock_unix(void);

/* Returns the calling thread's processor time, which does not count what other processes take. */
double clock_thread(void);
