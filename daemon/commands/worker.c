/* `hashwarp worker ROLE ...`: the child's side of daemon/mining/devices/process/child.h. It is
 * hidden. */
#include "common/cpu/worker.h"
#include "common/memory.h"
#include "common/text/text.h"
#include "common/worker/message.h"
#include "cuda/worker.h"
#include "daemon/commands/command.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static unsigned number_in(const char *operand)
{
    unsigned long number = 1;
    text_to_unsigned(&number, operand, UINT_MAX);
    return (unsigned)number;
}

static bool as_lister(const char *const *operands, struct error *error)
{
    (void)operands;
    return gpu_worker_list(MESSAGE_DESCRIPTOR, error);
}

static bool as_gpu(const char *const *operands, struct error *error)
{
    return gpu_worker_run(MESSAGE_DESCRIPTOR, operands[0], operands[1], number_in(operands[2]),
                          error);
}

static bool as_tuner(const char *const *operands, struct error *error)
{
    return gpu_worker_tune(MESSAGE_DESCRIPTOR, operands[0], operands[1], number_in(operands[2]),
                           error);
}

static bool as_cpu(const char *const *operands, struct error *error)
{
    return cpu_worker_run(MESSAGE_DESCRIPTOR, number_in(operands[0]), error);
}

static const struct role {
    const char *name;
    size_t operands;
    bool (*run)(const char *const *operands, struct error *error);
} roles[] = {
    {"list", 0, as_lister},
    {"gpu", 3, as_gpu},
    {"tune", 3, as_tuner},
    {"cpu", 1, as_cpu},
};

/* Makes the kernel kill this process with its parent, even inside a driver call. It fails if
 * the parent, which made the socket pair, is already gone, or never was. */
static bool bind_to_parent(void)
{
    struct ucred maker;
    socklen_t size = sizeof maker;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getsockopt(MESSAGE_DESCRIPTOR, SOL_SOCKET, SO_PEERCRED, &maker, &size) == 0 &&
           (maker.pid == getppid() || getppid() != 1);
}

/* A worker that hangs in the driver must not keep a port or a lock of the daemon's. closefrom would
 * need glibc 2.34. */
static void close_inherited_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        unsigned long descriptor;
        if (text_to_unsigned(&descriptor, entry->d_name, INT_MAX) &&
            descriptor > MESSAGE_DESCRIPTOR && (int)descriptor != dirfd(folder))
            close((int)descriptor);
    }
    closedir(folder);
}

static enum exit_status run(const struct options *options)
{
    const struct role *role = NULL;
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strcmp(options->operands[0], roles[i].name) == 0 &&
            options->operand_count == 1 + roles[i].operands)
            role = &roles[i];
    if (!role || !bind_to_parent())
        return command_fail(EXIT_USAGE, "workers are started by \"hashwarp run\"");

    close_inherited_descriptors();
    prctl(PR_SET_NAME, "hashwarp-worker");
    /* A terminal signals the whole process group; what follows is for the parent to decide. */
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);

    struct error error;
    if (role->run(options->operands + 1, &error))
        return EXIT_DONE;
    struct message failure = {.type = MESSAGE_FAILED, .is_lasting = gpu_worker_failure_lasts()};
    text_copy(failure.text, sizeof failure.text, error.message);
    message_send(MESSAGE_DESCRIPTOR, &failure);
    return EXIT_FAILED;
}

const struct command command_worker = {
    .name = "worker",
    .operands = "ROLE",
    .min_operands = 1,
    .max_operands = OPTIONS_MAX_OPERANDS,
    .run = run,
};
