/* Waits for another thread that a change of the system's date neither cuts short nor prolongs.
 * pthread_cond_clockwait does the same, but needs glibc 2.30. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

void condition_init(pthread_cond_t *condition);

/* As pthread_cond_wait, but returns false once clock_now() has reached `deadline`. */
bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);
