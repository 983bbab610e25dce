/* The one function of libsystemd that hashwarp calls. */
#pragma once

int sd_notify(int unset_environment, const char *state);
