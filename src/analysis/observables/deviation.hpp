#pragma once

#include <cstdint>
#include <span>

#include "analysis/averages.hpp"

namespace ethmeasure {

// Of an observable's eigenstate values from their microcanonical averages.
struct Deviation {
  double largest = kNoValue;
  double rms = kNoValue;
};

// Takes a value for each eigenstate in question, and leaves out those alone in their shell, whose
// deviation is zero by construction.
Deviation compute_deviation(std::span<const double> diagonal,
                            std::span<const double> microcanonical,
                            std::span<const std::int64_t> shell_size);

}  // namespace ethmeasure
