#pragma once

#include <vector>

#include "operators/compiled_operator.hpp"
#include "symmetry/sector_choice.hpp"

namespace ethmeasure {

// A run's Hamiltonian, and the sectors that its settings request.
struct ModelSectors {
  CompiledOperator hamiltonian;
  std::vector<SectorChoice> choices;
};

// Throws InputError if the Hamiltonian is not Hermitian, its coefficients are out of range, a
// constant term dominates it, or the sectors do not exist; and whatever the guard throws. The last
// two arguments are those of choose_sectors().
ModelSectors find_model_sectors(const RunSpec& spec, const SizeGuard& guard = {},
                                bool may_fragment = false);

}  // namespace ethmeasure
