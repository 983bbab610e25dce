/* notices.json in the state folder, which keeps blocks' notices until they are delivered. Its
 * contents are an object with an array of notices for each webhook's id. The disk is only ever
 * touched in the background. */
#pragma once

#include <jansson.h>
#include <uv.h>

/* Starts to read the file. `loaded` is then called once, from the loop, and borrows the contents,
 * which are empty if there is no file or it cannot be used. */
struct notice_file *notice_file_open(uv_loop_t *loop, const char *state_dir,
                                     void (*loaded)(void *context, json_t *contents),
                                     void *context);

/* Takes over `contents`, and writes them unless the file already has them. Call it only after
 * `loaded`. */
void notice_file_save(struct notice_file *file, json_t *contents);

/* Tries a failed write again, when that is due. */
void notice_file_tick(struct notice_file *file, double now);

/* The last write ends, and the memory goes, as the loop runs. No call follows. */
void notice_file_close(struct notice_file *file);
