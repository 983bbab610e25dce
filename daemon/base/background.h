/* Calls that may block, made on other threads than the loop's.
 *
 * Tasks wait in named queues. A queue runs one task at a time, in order, on a thread of its own, so
 * a call that hangs delays its own queue and no other. A queue needs no setting up: it exists while
 * it has tasks. Call these functions from the loop's thread only. */
#pragma once

#include <stdbool.h>
#include <uv.h>

/* Calls `run` on the queue's thread, and then `done` on the loop, never before this returns. `run`
 * must not log, and `context` must last until `done`, which is never called if `run` hangs.
 *
 * `name` is the queue's, and is copied. It says what the task does in the warning that a task gets
 * for taking over five seconds: "saving the totals" gives "saving the totals has taken over 5 s;
 * ...".
 *
 * The loop stays alive while a task is unfinished, so whoever waits for it needs a deadline. The
 * process can exit at any time, since nothing joins a thread that still runs. */
void background_run(uv_loop_t *loop, const char *name, void (*run)(void *context),
                    void (*done)(void *context), void *context);

/* Returns whether the queue has an unfinished task. A caller that repeats a task asks this first,
 * so that tasks do not pile up behind one that hangs. */
bool background_is_busy(const char *name);

/* The next three are for a queue that is busy. */

/* Blocks until its present task has run, but for `seconds` at most. If the task has, this calls its
 * `done`. It is for the start, before the loop runs. */
void background_wait(const char *name, double seconds);

/* Lets the loop end without waiting for the queue, until the queue is next empty. Its owner
 * abandons it if it is still busy when the loop is to be closed. */
void background_unref(const char *name);

/* Gives the queue up: no task begins and no `done` is called from now on. The tasks' contexts must
 * never be freed, since the thread may still use one. */
void background_abandon(const char *name);
