#pragma once

#include <functional>

#include "basis/sector.hpp"
#include "operators/compiled_operator.hpp"

namespace ethmeasure {

// Searches the states that an operator connects to a typical state of `space`, which must have
// fewer than 2^31. Returns false as soon as accepts(count) is false for the number found so far.
bool has_acceptable_component(const CompiledOperator& op, const ProductSpace& space,
                              const std::function<bool(double count)>& accepts);

// Returns true if the operator connects 90% of the basis vectors. Where it has many terms, this is
// much faster than building its matrix.
bool connects_most_states(const CompiledOperator& op, const Sector& basis);

}  // namespace ethmeasure
