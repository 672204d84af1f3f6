#pragma once

#include "basis/sector.hpp"
#include "operators/compiled_operator.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// Throws InputError if double precision cannot resolve the spectrum: the Hamiltonian's small terms
// split a level that is degenerate within the rounding error of its large ones. Takes the result
// of refine_levels() and its `scale`; `algebra` holds the vectors.
void validate_resolution(const Eigensystem& system, const CompiledOperator& hamiltonian,
                         const Sector& basis, double scale, Algebra& algebra,
                         Eigensolver& host_solver);

}  // namespace ethmeasure
