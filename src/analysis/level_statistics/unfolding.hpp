#pragma once

#include <span>
#include <vector>

#include "core/index_range.hpp"

namespace ethmeasure {

// Levels on a scale on which their mean spacing is 1 everywhere.
struct Unfolded {
  std::vector<double> levels;  // ascending
  int degree = 0;              // of the polynomial that was fitted to the count of levels
};

// Returns no levels if there are fewer than ten, or all are degenerate.
Unfolded unfold_levels(std::span<const double> energies, IndexRange levels);

// These two return kNoValue where the levels are too few: the fit has absorbed the slowest
// fluctuations, and the ends of the range would show.

// Returns the variance of the number of levels in intervals of the lengths step, 2 step, ... count
// * step.
std::vector<double> compute_number_variance(const Unfolded& unfolded, double step, int count);

// Returns the form factor of the levels under a Hann taper, averaged over each of `count` intervals
// of time of length `step`, from `start` on.
std::vector<double> compute_form_factor(const Unfolded& unfolded, double start, double step,
                                        int count);

}  // namespace ethmeasure
