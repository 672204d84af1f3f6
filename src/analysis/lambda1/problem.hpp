#pragma once

#include <cstdint>
#include <span>

#include "analysis/lambda1/array_algebra.hpp"
#include "core/index_range.hpp"
#include "core/progress.hpp"

namespace ethmeasure::lambda1 {

// A deviation up to this size is not resolved: it is the root of the rounding error of D w_m.
inline constexpr double kNegligibleDeviation = 1e-6;

// Whether two bounds agree within a relative tolerance.
inline bool is_within_tolerance(double lower, double upper, double tolerance) {
  return upper <= (1 + tolerance) * lower || upper <= kNegligibleDeviation;
}

// An eigenstate whose lambda is to be bounded.
struct Candidate {
  std::int64_t state = 0;
  IndexRange shell;
  double upper = 0;  // a bound that is known in advance
};

// The maximum of lambda at one m over some eigenstates.
struct Problem {
  int m = 0;
  std::span<const Candidate> candidates;  // the most promising first
  Progress progress = [](double) {};
};

struct Solution {
  double lower = 0;
  double upper = 0;
  std::int64_t state = -1;  // that attains `lower`; negative if there is no witness
  Array witness;            // its rows; half the range of its eigenvalues is 1
};

}  // namespace ethmeasure::lambda1
