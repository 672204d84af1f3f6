#pragma once

#include <vector>

#include "basis/sector.hpp"
#include "spectrum/shells.hpp"

namespace ethmeasure::test {

// Returns w_m for every m (measured states x max_bodies), by projecting each Delta onto the span of
// the products of m creators and m annihilators. `vectors` are in the sector's basis, one after
// another.
std::vector<double> project_onto_monomials(const Sector& basis, const std::vector<Complex>& vectors,
                                           const Shells& shells);

}  // namespace ethmeasure::test
