#pragma once

#include "analysis/lambda1/block_space.hpp"
#include "analysis/lambda1/problem.hpp"

namespace ethmeasure::lambda1 {

// The number of arrays of the BlockSpace that solve_exactly() holds.
inline constexpr int kIterationArrayCount = 6;

// Returns the typical number of steps, summed over the eigenstates, that solve_exactly() takes.
double estimate_step_count(double state_count, double tolerance);

// Iterates until the bounds are within the relative tolerance, or stall. `known_lower` is a lower
// bound from other eigenstates; the solution has a witness only if it is better.
Solution solve_exactly(const Problem& problem, OperatorSpace& operators, const BlockSpace& blocks,
                       double tolerance, double known_lower);

}  // namespace ethmeasure::lambda1
