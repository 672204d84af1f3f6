#pragma once

#include <vector>

#include "analysis/stage.hpp"

namespace ethmeasure {

// Returns the von Neumann entropy, in nats, of the first half of the lattice (Lattice::bisect) in
// each measured eigenstate.
std::vector<double> compute_entropies(const StageInput& input);

// Throws ResourceError if a reduced density matrix is too large.
StageCost estimate_entropy_cost(const SectorChoice& choice);

}  // namespace ethmeasure
