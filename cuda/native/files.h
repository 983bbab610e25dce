/* Whole files, for the commands. Each function throws on failure, and names the file. */
#pragma once

#include "cuda/native/schedule.h"

namespace native
{

std::string read_file(const std::string &path);
void write_file(const std::string &path, const std::string &content);

schedule load_schedule(const std::string &path, const graph &nodes);

} // namespace native
