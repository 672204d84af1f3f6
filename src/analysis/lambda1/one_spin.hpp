#pragma once

#include <span>

#include "analysis/lambda1/problem.hpp"
#include "analysis/lambda1/term_collector.hpp"
#include "analysis/stage.hpp"

// For spins 1/2 at m = 1, lambda is the largest length, over the sites, of the deviation of the
// vector (X, Y, Z).
namespace ethmeasure::lambda1 {

inline bool has_closed_form(const HilbertSpace& space, int m) {
  return m == 1 && space.has_spins() && space.local_space.get_dimension() == 2;
}

// The bounds on the maximum of lambda over some eigenstates, with the witness of the lower one.
struct Result {
  double lower = 0;
  double upper = 0;
  std::int64_t state = -1;  // negative if there is no witness
  WitnessTerms witness;
};

Result solve_one_spin(const StageInput& input, std::span<const Candidate> candidates);

}  // namespace ethmeasure::lambda1
