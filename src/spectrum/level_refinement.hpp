#pragma once

#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// Returns the gap up to which states form a cluster. Rounding errors mix states of different
// clusters by less than 1e-6. Takes SectorSpectrum::rounding_error.
double get_cluster_gap(double rounding_error);

// Returns the gap up to which refined energies are degenerate. That is the rounding error of the
// matrix elements, for SectorHamiltonian::get_scale().
double get_degeneracy_tolerance(double scale);

// Makes an eigensystem independent of the solver that computed it:
// 1. A solver mixes states whose gap is near its rounding error. So each cluster of close levels
//    is diagonalized again within its span, with `hamiltonian` applied in extended precision.
// 2. States within get_degeneracy_tolerance(scale) of each other are given one energy.
// 3. Each degenerate level takes the basis that diagonalizes a fixed pseudo-random diagonal matrix
//    within it, in ascending order.
// `algebra` holds the vectors.
void refine_levels(Eigensystem& system, const LinearOperator& hamiltonian, double scale,
                   Algebra& algebra, Eigensolver& host_solver);

}  // namespace ethmeasure
