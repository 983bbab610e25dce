/* The entry point: finds the command, and runs it. */
#include "common/memory.h"
#include "common/release.h"
#include "common/text/text.h"
#include "daemon/commands/flags.h"
#include "daemon/commands/options.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &command_run,     &command_demo,  &command_check,  &command_status, &command_top,
    &command_blocks,  &command_pause, &command_resume, &command_reload, &command_switch,
    &command_devices, &command_bench, &command_tune,   &command_doctor, &command_notify,
    &command_genesis, &command_grind, &command_worker,
};

static void print_usage(FILE *out)
{
    fputs("usage: hashwarp COMMAND [FLAG...]\n"
          "       hashwarp -o URL -u USER [-p PASS] [FLAG...]\n\n"
          "A SHA-256d miner for NVIDIA GPUs. Without a command, the flags are those of run.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i]->summary)
            fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n\"hashwarp COMMAND --help\" lists a command's flags; \"hashwarp --version\" names the "
          "build.\n",
          out);
}

static bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static bool asks_for_version(const char *argument)
{
    return strcmp(argument, "--version") == 0 || strcmp(argument, "-V") == 0;
}

/* `arguments` begin with the word before the first flag. */
static enum exit_status run_command(const struct command *command, char **arguments)
{
    for (char **argument = arguments + 1; *argument; argument++) {
        if (asks_for_help(*argument)) {
            flags_print_help(stdout, command);
            return EXIT_DONE;
        }
    }
    struct options options;
    struct error error;
    enum exit_status status = options_parse(&options, command, arguments, &error)
                                  ? command->run(&options)
                                  : command_fail(EXIT_USAGE, "%s: %s (see \"hashwarp %s --help\")",
                                                 command->name, error.message, command->name);
    options_free(&options);
    return status;
}

static enum exit_status dispatch(int count, char **arguments)
{
    if (count < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const char *name = arguments[1];
    if (asks_for_help(name) || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return EXIT_DONE;
    }
    if (asks_for_version(name)) {
        printf("hashwarp " HASHWARP_VERSION " (%s)\n",
               *HASHWARP_TOOLKIT ? "CUDA " HASHWARP_TOOLKIT : "CPU-only build");
        return EXIT_DONE;
    }
    /* The line that a pool prints for other miners has no command. */
    if (name[0] == '-' || options_has_typographic_dash(name))
        return run_command(&command_run, arguments);
    struct text_guess guess = {.word = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(name, commands[i]->name) == 0)
            return run_command(commands[i], arguments + 1);
        if (commands[i]->summary)
            text_guess_offer(&guess, commands[i]->name);
    }
    if (guess.best)
        return command_fail(EXIT_USAGE, "unknown command \"%s\"; did you mean \"%s\"?", name,
                            guess.best);
    return command_fail(EXIT_USAGE, "unknown command (see \"hashwarp --help\")");
}

/* Were one of descriptors 0 to 2 closed, a socket would take its number and be sent the log. The
 * stand-in is read-only, so that writing to it still fails. */
static void reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

int main(int argc, char **argv)
{
    reserve_standard_descriptors();
    /* A closed peer and a file-size limit are errors to handle where they happen. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* By default glibc raises this as it goes, and then keeps the memory of large templates. */
    mallopt(M_MMAP_THRESHOLD, 1024 * 1024);
    if (sodium_init() < 0)
        return (int)command_fail(EXIT_FAILED, "libsodium cannot start");

    enum exit_status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 && errno != EPIPE && status == EXIT_DONE)
        status = command_fail(EXIT_FAILED, "cannot write the output: %s", strerror(errno));
    return (int)status;
}
