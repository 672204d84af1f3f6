#pragma once

#include <vector>

#include "app/commands.hpp"

// The arguments of the commands that read a job.
namespace ethmeasure::app {

FileArguments make_file_arguments();
std::vector<Option> make_setting_options();

// Ignores the flags that are not among make_setting_options(). Throws InputError.
Job read_job_arguments(const Arguments& arguments);

}  // namespace ethmeasure::app
