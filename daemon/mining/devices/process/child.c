#include "daemon/mining/devices/process/child.h"

#include "common/clock.h"
#include "common/worker/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* /proc/self/exe is this very image even after an upgrade has replaced the file, so both ends of
 * the pair always agree on the messages. */
static int spawn(pid_t *pid, int descriptor, const char *const arguments[])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, descriptor, MESSAGE_DESCRIPTOR);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    int failure =
        posix_spawn(pid, "/proc/self/exe", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* The role and up to three operands of daemon/commands/worker.c. */
static bool start(struct child *out, const char *role, const char *first, const char *second,
                  const char *third, struct error *error)
{
    *out = (struct child){.descriptor = -1};
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return error_set(error, "cannot make a socket for a worker: %s", strerror(errno));
    /* If our own parent left this ignored, the kernel would discard the worker's exit status. */
    signal(SIGCHLD, SIG_DFL);
    const char *arguments[] = {"hashwarp", "worker", "--", role, first, second, third, NULL};
    pid_t pid;
    int failure = spawn(&pid, pair[1], arguments);
    close(pair[1]);
    if (failure) {
        close(pair[0]);
        return error_set(error, "cannot start a worker process: %s", strerror(failure));
    }
    fcntl(pair[0], F_SETFL, O_NONBLOCK);
    *out = (struct child){.pid = pid, .descriptor = pair[0]};
    return true;
}

bool child_start_list(struct child *out, struct error *error)
{
    return start(out, "list", NULL, NULL, NULL, error);
}

bool child_start_gpu(struct child *out, const char *uuid, const char *state_dir, uint32_t left_out,
                     struct error *error)
{
    char number[16];
    snprintf(number, sizeof number, "%u", left_out);
    return start(out, "gpu", uuid, state_dir, number, error);
}

bool child_start_tune(struct child *out, const char *uuid, const char *state_dir, unsigned seconds,
                      struct error *error)
{
    char number[16];
    snprintf(number, sizeof number, "%u", seconds);
    return start(out, "tune", uuid, state_dir, number, error);
}

bool child_start_cpu(struct child *out, unsigned threads, struct error *error)
{
    char number[16];
    snprintf(number, sizeof number, "%u", threads);
    return start(out, "cpu", number, NULL, NULL, error);
}

void child_kill(struct child *child)
{
    if (child->pid)
        kill(child->pid, SIGKILL);
    if (child->descriptor >= 0)
        close(child->descriptor);
    child->descriptor = -1;
}

bool child_reap(struct child *child, struct error *how)
{
    if (!child->pid)
        return true;
    int status = 0;
    if (waitpid(child->pid, &status, WNOHANG) == 0)
        return false;
    child->pid = 0;
    if (WIFSIGNALED(status))
        error_format(how, "the worker died of signal %d (%s)", WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
    else
        error_format(how, "the worker exited with status %d", WEXITSTATUS(status));
    return true;
}

void child_stop(struct child *child)
{
    child_kill(child);
    struct error how;
    for (double deadline = clock_now() + 1; !child_reap(child, &how) && clock_now() < deadline;)
        usleep(2000);
}
