/* A fake libnvidia-ml.so.1, like that of a driver from before nvmlDeviceGetTemperatureV. */
#include "test/fake_cuda/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    INVALID_ARGUMENT = 2,
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6,
};

/* A handle points into one of these. A GPU with " MIG " in its name is an instance of the card
 * whose number is its setting "card". */
static int gpus[256], instances[256];

static int tell(const int *gpu, const char *name, int otherwise, unsigned *out)
{
    int value = rig_number(*gpu, name, otherwise);
    *out = (unsigned)value;
    return *gpu < 0 || value < 0 ? NOT_SUPPORTED : 0;
}

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlSystemGetDriverVersion(char *version, unsigned length)
{
    snprintf(version, length, "999.1");
    return 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, int **device)
{
    int gpu = (int)strtol(uuid + strlen(uuid) - 2, NULL, 16);
    bool is_instance = strstr(rig_text(gpu, "name"), " MIG ");
    *device = is_instance ? &instances[gpu] : &gpus[gpu];
    **device = is_instance ? -1 : gpu;
    return gpu < rig_size() && strncmp(uuid, is_instance ? "MIG-" : "GPU-", 4) == 0 &&
                   !rig_number(gpu, "unknown_to_nvml", 0)
               ? 0
               : NOT_FOUND;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const int *instance, int **device)
{
    if (*instance >= 0)
        return INVALID_ARGUMENT;
    int card = rig_number((int)(instance - instances), "card", 0);
    gpus[card] = card;
    *device = &gpus[card];
    return 0;
}

int nvmlDeviceGetIndex(const int *device, unsigned *index)
{
    return tell(device, "index", *device, index);
}

int nvmlDeviceGetTemperature(const int *device, int sensor, unsigned *degrees)
{
    while (rig_number(*device, "nvml_hangs", 0))
        usleep(10000);
    return sensor ? NOT_SUPPORTED : tell(device, "temperature", 50, degrees);
}

int nvmlDeviceGetPowerUsage(const int *device, unsigned *milliwatts)
{
    return tell(device, "milliwatts", 200000, milliwatts);
}

int nvmlDeviceGetTotalEnergyConsumption(const int *device, unsigned long long *millijoules)
{
    unsigned joules;
    int result = tell(device, "joules", -1, &joules);
    *millijoules = joules * 1000ULL;
    return result;
}

int nvmlDeviceGetClockInfo(const int *device, int type, unsigned *megahertz)
{
    return tell(device, "clock", 1000 * type, megahertz);
}

int nvmlDeviceGetFanSpeed(const int *device, unsigned *percent)
{
    return tell(device, "fan", -1, percent);
}
