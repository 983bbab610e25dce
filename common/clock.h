/* Time, in seconds. Logic takes `now` as an argument, so that tests need no sleep. */
#pragma once

#include <pthread.h>
#include <time.h>

/* Returns the time on a clock that never steps, and stops while the machine is suspended. Its
 * origin is arbitrary. Every `now` and deadline is on this clock. */
double clock_now(void);

/* Returns the moment that is `seconds` from now on that clock, for pthread_cond_timedwait. */
struct timespec clock_deadline(double seconds);

/* Makes a condition that takes such deadlines. pthread_cond_clockwait would need glibc 2.30. */
void clock_init_condition(pthread_cond_t *condition);

/* Returns for how long the machine has been suspended in all, since it booted. */
double clock_asleep(void);

/* Returns the time since the Unix epoch, for what is shown or stored. */
double clock_unix(void);

/* Returns the calling thread's processor time, which does not count what other processes take. */
double clock_thread(void);
