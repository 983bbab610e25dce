/* Some toolkits lack nvml.h, so the few calls are typed here. Each returns 0 for success. */
#include "cuda/nvidia/nvml.h"

#include <dlfcn.h>
#include <math.h>

enum {
    NVML_TEMPERATURE_GPU = 0,
    NVML_CLOCK_SM = 1,
    NVML_CLOCK_MEM = 2,
};

typedef struct nvml_device *handle;

void nvml_open(struct nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    int (*start)(void) = library ? (int (*)(void))dlsym(library, "nvmlInit_v2") : NULL;
    nvml->library = start && start() == 0 ? library : NULL;
}

static handle find(const struct nvml *nvml, const char *uuid)
{
    if (!nvml->library)
        return NULL;
    int (*get)(const char *, handle *) =
        (int (*)(const char *, handle *))dlsym(nvml->library, "nvmlDeviceGetHandleByUUID");
    int (*get_card)(handle, handle *) = (int (*)(handle, handle *))dlsym(
        nvml->library, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle");
    handle device = NULL, card = NULL;
    if (!get || get(uuid, &device) != 0)
        return NULL;
    return get_card && get_card(device, &card) == 0 ? card : device;
}

static double ask(const struct nvml *nvml, const char *function, handle device)
{
    int (*get)(handle, unsigned *) = (int (*)(handle, unsigned *))dlsym(nvml->library, function);
    unsigned value = 0;
    return get && get(device, &value) == 0 ? (double)value : NAN;
}

static double ask_about(const struct nvml *nvml, const char *function, handle device, int part)
{
    int (*get)(handle, int, unsigned *) =
        (int (*)(handle, int, unsigned *))dlsym(nvml->library, function);
    unsigned value = 0;
    return get && get(device, part, &value) == 0 ? (double)value : NAN;
}

/* nvmlDeviceGetTemperatureV replaces nvmlDeviceGetTemperature, which older drivers have alone. */
static double ask_temperature(const struct nvml *nvml, handle device)
{
    struct reading {
        unsigned version; /* the struct's size, with its version from bit 24 */
        int sensor, degrees;
    } reading = {sizeof reading | 1U << 24, NVML_TEMPERATURE_GPU, 0};
    int (*get)(handle, struct reading *) =
        (int (*)(handle, struct reading *))dlsym(nvml->library, "nvmlDeviceGetTemperatureV");
    return get && get(device, &reading) == 0
               ? reading.degrees
               : ask_about(nvml, "nvmlDeviceGetTemperature", device, NVML_TEMPERATURE_GPU);
}

/* Cards have this counter from Volta on. */
static double ask_energy(const struct nvml *nvml, handle device)
{
    int (*get)(handle, unsigned long long *) = (int (*)(handle, unsigned long long *))dlsym(
        nvml->library, "nvmlDeviceGetTotalEnergyConsumption");
    unsigned long long millijoules = 0;
    return get && get(device, &millijoules) == 0 ? (double)millijoules / 1000 : NAN;
}

void nvml_driver_release(const struct nvml *nvml, char *out, unsigned size)
{
    int (*get)(char *, unsigned) =
        nvml->library
            ? (int (*)(char *, unsigned))dlsym(nvml->library, "nvmlSystemGetDriverVersion")
            : NULL;
    if (!get || get(out, size) != 0)
        out[0] = '\0';
}

bool nvml_index(const struct nvml *nvml, const char *uuid, uint32_t *out)
{
    handle device = find(nvml, uuid);
    double index = device ? ask(nvml, "nvmlDeviceGetIndex", device) : NAN;
    if (!isnan(index))
        *out = (uint32_t)index;
    return !isnan(index);
}

struct sensors nvml_read(const struct nvml *nvml, const char *uuid)
{
    handle device = find(nvml, uuid);
    if (!device)
        return (struct sensors){NAN, NAN, NAN, NAN, NAN, NAN};
    return (struct sensors){
        .temperature = ask_temperature(nvml, device),
        .power = ask(nvml, "nvmlDeviceGetPowerUsage", device) / 1000,
        .core_clock = ask_about(nvml, "nvmlDeviceGetClockInfo", device, NVML_CLOCK_SM),
        .memory_clock = ask_about(nvml, "nvmlDeviceGetClockInfo", device, NVML_CLOCK_MEM),
        .fan = ask(nvml, "nvmlDeviceGetFanSpeed", device),
        .energy_counter = ask_energy(nvml, device),
    };
}
