#include "common/clock.h"

#include <time.h>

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
