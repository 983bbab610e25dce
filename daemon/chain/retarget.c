#include "daemon/chain/retarget.h"

#include <math.h>

enum {
    PERIOD = 2016,
    LARGEST_FACTOR = 4,
    YEAR = 365 * 86400,
};

/* The spacing that leaves the difficulty as it is. A period has 2,015 gaps between its blocks. */
static const double steady_spacing = PERIOD * 600.0 / (PERIOD - 1);

/* A target is rounded down to as few as 16 bits, which raises the difficulty by this at most. */
static const double rounding = 1 + 0x1p-15;

double retarget_spacing(double difficulty, double limit)
{
    double ratio = rounding * difficulty / limit;
    return ratio * LARGEST_FACTOR <= 1 ? 0 : ceil(steady_spacing * fmin(ratio, LARGEST_FACTOR));
}

static double spacing_at(const struct retarget_pace *pace, double difficulty)
{
    return pace->interval + difficulty * 0x1p32 / pace->hashrate;
}

struct retarget_forecast retarget_forecast(struct retarget_pace pace)
{
    double settled = (steady_spacing - pace.interval) * pace.hashrate / 0x1p32;
    struct retarget_forecast forecast = {pace.difficulty, 0};
    for (uint64_t height = pace.height;
         forecast.difficulty < 0.9 * settled && forecast.seconds < YEAR;) {
        uint64_t blocks = PERIOD - height % PERIOD;
        double spacing = spacing_at(&pace, forecast.difficulty);
        forecast.seconds += (double)blocks * spacing;
        /* The first period begins with the genesis block, whose time is years ago. */
        if (height >= PERIOD)
            forecast.difficulty *= fmin(steady_spacing / spacing, LARGEST_FACTOR);
        height += blocks;
    }
    return forecast;
}
