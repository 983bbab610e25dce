#include "common/clock.h"

#include <math.h>

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double clock_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

struct timespec clock_deadline(double seconds)
{
    double whole, part = modf(clock_now() + seconds, &whole);
    return (struct timespec){(time_t)whole, (long)(part * 1e9)};
}

double clock_asleep(void)
{
    return seconds_on(CLOCK_BOOTTIME) - clock_now();
}

double clock_unix(void)
{
    return seconds_on(CLOCK_REALTIME);
}

double clock_thread(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

void clock_init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}
