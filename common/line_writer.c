#include "common/line_writer.h"

#include "common/clock.h"
#include "common/condition.h"
#include "common/memory.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

struct line {
    STAILQ_ENTRY(line) link;
    char *text;
    size_t size;
};

struct line_writer {
    int descriptor;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t added, drained;
    STAILQ_HEAD(, line) lines; /* the first is being written */
    size_t waiting;            /* bytes */
    uint64_t dropped;
    bool has_failed; /* at the last line */
};

/* Whoever shares the descriptor may have made it non-blocking. */
static bool write_line(int descriptor, const struct line *line)
{
    for (size_t done = 0; done < line->size;) {
        ssize_t size = write(descriptor, line->text + done, line->size - done);
        if (size >= 0)
            done += (size_t)size;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static void *write_lines(void *context)
{
    struct line_writer *writer = context;
    pthread_mutex_lock(&writer->lock);
    for (;;) {
        struct line *line = STAILQ_FIRST(&writer->lines);
        if (!line) {
            pthread_cond_signal(&writer->drained);
            pthread_cond_wait(&writer->added, &writer->lock);
            continue;
        }
        pthread_mutex_unlock(&writer->lock);
        bool is_written = write_line(writer->descriptor, line);
        pthread_mutex_lock(&writer->lock);
        STAILQ_REMOVE_HEAD(&writer->lines, link);
        writer->waiting -= line->size;
        writer->has_failed = !is_written;
        writer->dropped += !is_written;
        free(line->text);
        free(line);
    }
    return NULL;
}

struct line_writer *line_writer_start(int descriptor)
{
    struct line_writer *writer = memory_new(sizeof *writer);
    writer->descriptor = descriptor;
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->added, NULL);
    condition_init(&writer->drained);
    STAILQ_INIT(&writer->lines);
    pthread_t thread;
    if (pthread_create(&thread, NULL, write_lines, writer) == 0)
        return writer;
    free(writer);
    return NULL;
}

void line_writer_add(struct line_writer *writer, char *line, size_t limit)
{
    pthread_mutex_lock(&writer->lock);
    if (writer->waiting > limit) {
        writer->dropped++;
        free(line);
    } else {
        struct line *entry = memory_new(sizeof *entry);
        *entry = (struct line){.text = line, .size = strlen(line)};
        STAILQ_INSERT_TAIL(&writer->lines, entry, link);
        writer->waiting += entry->size;
    }
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->added);
}

bool line_writer_drain(struct line_writer *writer, double seconds)
{
    double deadline = clock_now() + seconds;
    pthread_mutex_lock(&writer->lock);
    for (bool late = false; writer->waiting && !late;)
        late = !condition_wait_until(&writer->drained, &writer->lock, deadline);
    bool is_empty = !writer->waiting;
    pthread_mutex_unlock(&writer->lock);
    return is_empty;
}

uint64_t line_writer_dropped(struct line_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    uint64_t dropped = writer->dropped;
    pthread_mutex_unlock(&writer->lock);
    return dropped;
}

bool line_writer_is_sound(struct line_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    bool is_sound = !writer->waiting && !writer->has_failed;
    pthread_mutex_unlock(&writer->lock);
    return is_sound;
}
