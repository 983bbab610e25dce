#include "cuda/tuning/cache.h"

#include "common/file.h"
#include "common/memory.h"
#include "common/pow/hash.h"
#include "common/text/hex.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    FORMAT = 1,
    MAX_FILE = 2048,  /* bytes; the heading takes under 256, and a rate under 48 */
    DISK_SECONDS = 2, /* far more than a sound disk takes, and no loss beside a start */
};

/* A read or a write, which a thread of its own carries out. */
struct transfer {
    char folder[PATH_MAX], path[PATH_MAX], text[MAX_FILE + 1];
    bool is_write, has_succeeded;
    struct error error;
};

static void *use_disk(void *argument)
{
    struct transfer *transfer = argument;
    if (transfer->is_write) {
        transfer->has_succeeded =
            file_make_folders(transfer->folder, &transfer->error) &&
            file_replace(transfer->path, transfer->text, strlen(transfer->text), &transfer->error);
        return NULL;
    }
    size_t size;
    char *text = file_read(transfer->path, MAX_FILE, &size, &transfer->error);
    transfer->has_succeeded = text;
    if (text)
        memcpy(transfer->text, text, size + 1);
    free(text);
    return NULL;
}

/* A thread that is late keeps its copy of the transfer, and is left behind. */
static bool carry_out(struct transfer *transfer, struct error *error)
{
    struct transfer *copy = memcpy(memory_new(sizeof *copy), transfer, sizeof *copy);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += DISK_SECONDS;
    pthread_t thread;
    if (pthread_create(&thread, NULL, use_disk, copy) != 0)
        use_disk(copy);
    else if (pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        return error_set(error, "%s has not answered for %d s", transfer->folder, DISK_SECONDS);
    *transfer = *copy;
    free(copy);
    return transfer->has_succeeded || error_set(error, "%s", transfer->error.message);
}

static void name_file(struct transfer *transfer, const char *state_dir, const struct gpu_info *gpu)
{
    char model[sizeof gpu->name] = "";
    for (size_t i = 0; gpu->name[i]; i++)
        model[i] = isalnum((unsigned char)gpu->name[i]) ? gpu->name[i] : '-';
    snprintf(transfer->folder, PATH_MAX, "%s", state_dir);
    snprintf(transfer->path, PATH_MAX, "%s/tuning-%s-%u.txt", state_dir, model,
             gpu->multiprocessors);
}

/* Writes the lines that name all that a result depends on, and returns their length. */
static size_t write_heading(char out[MAX_FILE], const struct gpu_info *gpu)
{
    uint8_t build[HASH_SIZE] = {0}, one[HASH_SIZE];
    for (size_t i = 0; i < kernel_variant_count; i++) {
        const struct kernel_image *image = kernel_find_image(
            &kernel_variants[i], gpu->capability_major, gpu->capability_minor, gpu->cuda_version);
        if (!image)
            continue;
        hash_sha256d(one, image->start, (size_t)(image->end - image->start));
        hash_pair(build, build, one);
    }
    char hex[HEX_SIZE(8)];
    return (size_t)snprintf(out, MAX_FILE, "format %d\ngpu %s\ndriver %s %u\nbuild %s\n", FORMAT,
                            gpu->name, gpu->driver, gpu->cuda_version, hex_encode(hex, build, 8));
}

/* Reads "VARIANT RATE\n" into its place. Returns what follows, or NULL. */
static const char *read_rate(struct tuning_rates *out, const char *line)
{
    size_t length = strcspn(line, " ");
    for (size_t i = 0; i < kernel_variant_count; i++) {
        const char *name = kernel_variants[i].name;
        if (strlen(name) != length || memcmp(name, line, length) != 0)
            continue;
        char *end;
        out->of[i] = strtod(line + length, &end);
        /* A rate sizes the launches, so one that no card could have is refused. */
        return *end == '\n' && out->of[i] >= 1 && out->of[i] < 1e12 ? end + 1 : NULL;
    }
    return NULL;
}

bool tuning_cache_decode(struct tuning_rates *out, const char *lines)
{
    struct tuning_rates rates = *out = (struct tuning_rates){0};
    while (lines && *lines)
        lines = read_rate(&rates, lines);
    if (lines)
        *out = rates;
    return lines;
}

bool tuning_cache_read(struct tuning_rates *out, const char *state_dir, const struct gpu_info *gpu)
{
    struct transfer transfer = {.is_write = false};
    name_file(&transfer, state_dir, gpu);
    char heading[MAX_FILE];
    size_t length = write_heading(heading, gpu);
    struct error unused;
    *out = (struct tuning_rates){0};
    return carry_out(&transfer, &unused) && strncmp(transfer.text, heading, length) == 0 &&
           tuning_cache_decode(out, transfer.text + length);
}

bool tuning_cache_write(const struct tuning_rates *rates, const char *state_dir,
                        const struct gpu_info *gpu, struct error *error)
{
    struct transfer transfer = {.is_write = true};
    name_file(&transfer, state_dir, gpu);
    size_t size = write_heading(transfer.text, gpu);
    for (size_t i = 0; i < kernel_variant_count; i++)
        if (rates->of[i] > 0)
            size += (size_t)snprintf(transfer.text + size, MAX_FILE - size, "%s %.0f\n",
                                     kernel_variants[i].name, rates->of[i]);
    return carry_out(&transfer, error);
}
