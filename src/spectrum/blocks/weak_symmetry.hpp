#pragma once

#include <optional>

#include "spectrum/blocks/eigenbasis.hpp"

namespace ethmeasure {

// Returns false if the levels alone show that find_weak_symmetry() would find nothing.
bool may_have_weak_symmetry(const std::vector<double>& energies);

// Looks for a chaotic set of eigenstates that the probe couples to the others only weakly, which is
// what a weakly broken symmetry leaves. Returns the order of magnitude of the perturbation that
// breaks it, relative to the standard deviation of the energies.
std::optional<double> find_weak_symmetry(const Eigenbasis& eigenbasis, const Probe& probe);

}  // namespace ethmeasure
