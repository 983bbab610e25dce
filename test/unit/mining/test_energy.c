#include "common/memory.h"
#include "daemon/mining/devices/rig.h"
#include "test/harness/unit.h"

static double read_at(struct energy_meter *meter, double now, double counter, double power)
{
    energy_meter_add(meter, &(struct sensors){.energy_counter = counter, .power = power}, now);
    return meter->joules;
}

static void the_counter_is_used_where_it_runs_and_the_power_where_it_does_not(void **state)
{
    (void)state;
    struct energy_meter meter = ENERGY_METER_UNUSED;
    assert_true(isnan(read_at(&meter, 10, 5e9, 100)));
    assert_near(read_at(&meter, 11, 5e9 + 70, 100), 70, 0);
    assert_near(read_at(&meter, 12, 5e9 + 70, 100), 70, 0);
    assert_near(read_at(&meter, 14, 3, 100), 270, 0); /* the counter was reset */
    assert_near(read_at(&meter, 15, 10, NAN), 277, 0);
    assert_near(read_at(&meter, 16, NAN, 50), 327, 0);
    assert_near(read_at(&meter, 17, 90, 20), 347, 0); /* the second before is not counted again */
    assert_near(read_at(&meter, 18, NAN, NAN), 347, 0);
}

static void the_time_without_a_worker_is_left_out(void **state)
{
    (void)state;
    struct energy_meter meter = ENERGY_METER_UNUSED;
    read_at(&meter, 0, 0, 100);
    read_at(&meter, 1, 90, 100);
    energy_meter_halt(&meter);
    assert_near(read_at(&meter, 1000, 90000, 100), 90, 0);
    assert_near(read_at(&meter, 1001, 90005, 100), 95, 0);
}

static void a_rig_counts_each_card_once_and_guesses_no_power(void **state)
{
    (void)state;
    static struct device all[] = {
        {.plan.gpu = {.uuid = "MIG-1", .pci_address = "1"},
         .sensors.power = 300,
         .energy.joules = 7},
        {.plan.gpu = {.uuid = "GPU-2", .pci_address = "2"},
         .sensors.power = 50,
         .energy.joules = 100},
        {.plan.gpu = {.uuid = "MIG-3", .pci_address = "1"},
         .sensors.power = 290,
         .energy.joules = 9},
        {.phase = DEVICE_READY, .sensors.power = NAN, .energy.joules = NAN}, /* the CPU */
    };
    struct device *devices[] = {&all[0], &all[1], &all[2], &all[3]};
    struct rig rig = {.devices = devices, .count = COUNT_OF(all), .total = COUNT_OF(all)};
    assert_near(rig_power(&rig), 350, 0);
    assert_near(rig_energy(&rig), 109, 0);
    all[1].sensors.power = NAN;
    assert_near(rig_power(&rig), 300, 0);
    all[1].phase = DEVICE_READY;
    assert_true(isnan(rig_power(&rig)));
    rig = (struct rig){.devices = &devices[3], .count = 1, .total = 1};
    assert_true(isnan(rig_power(&rig)) && isnan(rig_energy(&rig)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counter_is_used_where_it_runs_and_the_power_where_it_does_not),
        cmocka_unit_test(the_time_without_a_worker_is_left_out),
        cmocka_unit_test(a_rig_counts_each_card_once_and_guesses_no_power),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
