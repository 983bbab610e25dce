/* The variants of the kernel that are machine code, for cards of compute capability 9.0. */
#pragma once

/* A line gives the name, the threads of a block, the nonces that a thread takes, and the fewest and
 * the most versions. The build makes a cubin for each from NAME.schedule.
 *
 * A block is one warp for each of a multiprocessor's schedulers, and two blocks fit on it, so one
 * runs while the other ends and starts. Before a nonce's first hash is done, sm90_many has spent
 * the time of more than two, so with under 16 versions it is the slower of the two variants. */
#define NATIVE_VARIANTS(X)                                                                         \
    X(sm90_many, 128, 1, 16, KERNEL_MAX_VERSIONS)                                                  \
    X(sm90_one, 128, 256, 1, 1)
