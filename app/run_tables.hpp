#pragma once

#include <string>

#include "ethmeasure/core/record.hpp"
#include "scheduling/schedule.hpp"

// What a job prints on standard output.
namespace ethmeasure {

// Returns for example "block 0 of 13", for a run that is a block of its sector.
std::string describe_block(const Record& record);

// Returns both bounds by m, under a heading.
std::string format_bounds_table(const Plan& plan, const Task& task, const Record& record);

// Returns a line for each sector, with its dimensions, memory and time, and the totals.
std::string format_dry_run_table(const Schedule& schedule);

}  // namespace ethmeasure
