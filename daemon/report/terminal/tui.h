/* The terminal as `top` uses it, through ncurses. */
#pragma once

#include "common/error.h"

#include <jansson.h>

/* Takes over the terminal until tui_close. It fails if there is none, or its type is unknown. */
bool tui_open(struct error *error);

/* Draws the whole screen. `status` is NULL while no daemon answers. `message` replaces the list of
 * keys, unless it is "". */
void tui_draw(const json_t *status, const char *message);

/* Returns the key pressed, or -1 after `seconds`, a signal or a resize. */
int tui_wait(double seconds);

/* Leaves the terminal as it was found. */
void tui_close(void);
