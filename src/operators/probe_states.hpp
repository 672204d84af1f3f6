#pragma once

#include <vector>

#include "operators/compiled_operator.hpp"

namespace ethmeasure {

// Returns distinct states of `space`: some pseudo-random ones, and as many more as it takes for
// every product of `op` to act on some state with each combination of digits on its first sites.
std::vector<ProductState> choose_probe_states(const CompiledOperator& op,
                                              const ProductSpace& space);

}  // namespace ethmeasure
