#pragma once

#include <filesystem>
#include <string>

#include "bench/cases.hpp"

namespace ethmeasure::bench {

struct Result {
  double value = 0;
  std::string detail;  // the rate, or the times behind a ratio
};

// Runs the program as a user would, and reads the stages' times from its results file.
Result run_case(const Case& benchmark, const std::filesystem::path& program);

const char* get_unit(Figure figure);
bool is_higher_better(Figure figure);

}  // namespace ethmeasure::bench
