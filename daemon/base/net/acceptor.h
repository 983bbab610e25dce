/* Accepts the connections of a listening socket, one at each turn of the loop. A flood of them thus
 * neither holds the loop nor pushes out a client whose request has yet to be read. While the
 * process has no descriptor to spare, connections wait in the kernel's queue. */
#pragma once

#include <sys/socket.h>
#include <uv.h>

/* Takes over `descriptor`, which is non-blocking. `peer` lasts for the time of the call. */
typedef void acceptor_callback(void *context, int descriptor, const struct sockaddr *peer,
                               socklen_t peer_size);

/* Takes over `descriptor`, on which listen() has succeeded. `name` stands for the socket in
 * warnings, and outlives the acceptor. */
struct acceptor *acceptor_open(uv_loop_t *loop, int descriptor, const char *name,
                               acceptor_callback *accepted, void *context);

/* Closes the socket. No callback follows, and the memory is freed once the loop has run. */
void acceptor_close(struct acceptor *acceptor);
