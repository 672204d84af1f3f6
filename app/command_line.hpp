#pragma once

#include <string>
#include <vector>

#include "config/job.hpp"

namespace ethmeasure::app {

// Runs the command in `tokens` (argv without the program's name), and returns its exit status.
int run_command_line(std::vector<std::string> tokens, Origins& origins);

}  // namespace ethmeasure::app
