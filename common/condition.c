#include "common/condition.h"

#include <math.h>
#include <time.h>

void condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    double whole, part = modf(deadline, &whole);
    struct timespec moment = {(time_t)whole, (long)(part * 1e9)};
    return pthread_cond_timedwait(condition, lock, &moment) == 0;
}
