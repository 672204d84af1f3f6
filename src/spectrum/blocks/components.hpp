#pragma once

#include <cstdint>
#include <vector>

#include "linalg/linear_operator.hpp"

namespace ethmeasure {

// The indices of some basis vectors, ascending.
using MatrixComponent = std::vector<std::int32_t>;

// Returns the connected components of the graph of the operator's non-zero elements, in descending
// order of size and then ascending order of their first index.
std::vector<MatrixComponent> find_components(const LinearOperator& op);

}  // namespace ethmeasure
