/* Turns options back into a command line, so that a search can say how to go on. */
#pragma once

#include "daemon/commands/command.h"

/* Prints a line for a shell that runs the command with these options. The command must take neither
 * a count nor a pool's flags, which may repeat and hold secrets. */
void command_line_print(FILE *out, const struct command *command, const struct options *options);
