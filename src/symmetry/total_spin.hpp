#pragma once

#include <cstdint>
#include <vector>

#include "basis/sector.hpp"
#include "operators/compiled_operator.hpp"

namespace ethmeasure {

// Returns S^2, the square of the total spin.
CompiledOperator make_total_spin_operator(const HilbertSpace& space);

// Whether an operator on unconstrained spins commutes with S^2. The time is linear in the number of
// its products.
bool commutes_with_total_spin(const CompiledOperator& op);

// Returns how many states of the sector have each total spin, indexed by twice that spin.
// `cell_count` is the order of the sector's translation, or 0 if none is resolved.
std::vector<std::int64_t> count_by_total_spin(const SectorSpec& sector, int cell_count);

}  // namespace ethmeasure
