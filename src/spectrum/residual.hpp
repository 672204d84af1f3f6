#pragma once

#include <span>
#include <vector>

#include "basis/sector.hpp"
#include "operators/compiled_operator.hpp"
#include "spectrum/eigensystem.hpp"

namespace ethmeasure {

struct Eigenpair {
  double energy = 0;
  std::vector<Complex> vector;  // in the sector's basis
};

// Returns the largest residual that rounding explains, for SectorHamiltonian::get_scale() and
// SectorSpectrum::rounding_error.
double get_residual_limit(double scale, double rounding_error);

// Returns the largest |H psi - E psi| among the pairs, with psi expanded into product states.
// Throws SelfCheckError if that exceeds `limit`, or a vector is not normalized.
double check_residual(const CompiledOperator& hamiltonian, const Sector& basis,
                      std::span<const Eigenpair> pairs, double limit);

// Returns four eigenpairs that span the spectrum. `algebra` holds the vectors.
std::vector<Eigenpair> sample_eigenpairs(const Eigensystem& system, Algebra& algebra);

}  // namespace ethmeasure
