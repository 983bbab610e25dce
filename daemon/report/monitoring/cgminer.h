/* The read-only part of cgminer's API, version 3.7, which rig monitors speak. */
#pragma once

#include "daemon/report/snapshot.h"

#include <stdio.h>

/* Writes the reply to any `size` bytes, without the NUL that ends it on the wire. */
void cgminer_answer(FILE *out, const char *request, size_t size, const struct snapshot *snapshot);
