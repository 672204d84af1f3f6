#pragma once

#include "analysis/lambda1/operator_space.hpp"
#include "analysis/lambda1/problem.hpp"

namespace ethmeasure::lambda1 {

// What search_witness() holds at once, and roughly how many products with a vector it takes.
inline constexpr int kSearchOperatorCount = 5;
inline constexpr int kSearchVectorCount = 96;
inline constexpr int kSearchProductCount = 1000;

// Finds a good witness for the first few candidates, by products with vectors alone. The upper
// bound is that of the candidates.
Solution search_witness(const Problem& problem, OperatorSpace& operators);

}  // namespace ethmeasure::lambda1
