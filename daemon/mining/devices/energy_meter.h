/* Adds up the energy that a GPU uses, from the readings of its sensors. */
#pragma once

#include "common/worker/message.h"

#include <math.h>

struct energy_meter {
    double joules;                  /* NAN until the card has told its energy or its power */
    double last_counter, last_time; /* of the reading before; NAN if there is none */
};

#define ENERGY_METER_UNUSED ((struct energy_meter){NAN, NAN, NAN})

/* Adds the energy since the reading before. The card's own counter gives it where there is one.
 * Otherwise, and when the counter has been reset, the present power stands for all of that time. */
void energy_meter_add(struct energy_meter *meter, const struct sensors *sensors, double now);

/* Leaves out the time until the next reading, in which no worker runs on the card. */
void energy_meter_halt(struct energy_meter *meter);
