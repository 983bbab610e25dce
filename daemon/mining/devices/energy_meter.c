#include "daemon/mining/devices/energy_meter.h"

void energy_meter_add(struct energy_meter *meter, const struct sensors *sensors, double now)
{
    double counted = sensors->energy_counter - meter->last_counter;
    double joules = counted >= 0 ? counted : sensors->power * (now - meter->last_time);
    if (isfinite(joules))
        meter->joules = fmax(meter->joules, 0) + joules;
    meter->last_counter = sensors->energy_counter;
    meter->last_time = now;
}

void energy_meter_halt(struct energy_meter *meter)
{
    meter->last_counter = meter->last_time = NAN;
}
