#include "cuda/worker.h"

#include "cuda/engine.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Threads use this until the process ends. */
static struct gpu_worker {
    struct card card;
    int descriptor;
} worker;

bool gpu_worker_list(int descriptor, struct error *error)
{
    struct card *card = &worker.card;
    if (!driver_open(&card->driver, error))
        return false;
    nvml_open(&card->nvml);
    size_t count;
    struct catalog_entry *entries = catalog_read(&card->driver, &card->nvml, &count, error);
    if (!entries)
        return false;
    for (size_t i = 0; i < count; i++)
        message_send(descriptor,
                     &(struct message){.type = MESSAGE_DEVICE, .device = entries[i].info});
    free(entries);
    return true;
}

/* This has a thread of its own, since a reading can take long enough to delay a new job. */
static void *send_sensors(void *argument)
{
    const struct gpu_worker *self = argument;
    struct message message = {.type = MESSAGE_SENSORS};
    for (;; sleep(1)) {
        message.sensors = nvml_read(&self->card.nvml, self->card.info.uuid);
        if (!message_send(self->descriptor, &message))
            return NULL;
    }
}

bool gpu_worker_run(int descriptor, const char *uuid, const char *state_dir, unsigned left_out,
                    struct error *error)
{
    worker.descriptor = descriptor;
    if (!card_open(&worker.card, uuid, error))
        return false;
    pthread_t sensors;
    int failure = pthread_create(&sensors, NULL, send_sensors, &worker);
    if (failure)
        return error_set(error, "cannot start a thread: %s", strerror(failure));
    struct tuning tuning = {.card = &worker.card,
                            .descriptor = descriptor,
                            .state_dir = state_dir,
                            .left_out = left_out};
    return tuning_start(&tuning, error) && engine_run(&worker.card, &tuning, descriptor, error);
}

bool gpu_worker_tune(int descriptor, const char *uuid, const char *state_dir, unsigned seconds,
                     struct error *error)
{
    struct tuning tuning = {.card = &worker.card, .descriptor = descriptor, .state_dir = state_dir};
    if (!card_open(&worker.card, uuid, error) || !tuning_measure(&tuning, seconds, error))
        return false;
    for (enum tuning_use use = 0; use < TUNING_USES; use++)
        tuning_send(&tuning, MESSAGE_READY, tuning_kernel(&tuning, use));
    return true;
}

bool gpu_worker_failure_lasts(void)
{
    return *worker.card.info.problem;
}
