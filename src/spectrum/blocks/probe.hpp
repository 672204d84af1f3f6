#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "basis/sector.hpp"
#include "operators/support.hpp"

namespace ethmeasure {

// A Hermitian operator that commutes with every symmetry of H of some kind, but usually not with H.
// It maps vectors in a sector's basis, which are the columns, to their images in that basis.
using Probe = std::function<Eigen::MatrixXcd(const Eigen::MatrixXcd& vectors)>;

// Probes for one kind of symmetry, in ascending order of cost. Any of them can show that there is
// no such symmetry. Only the last is generic enough for its invariant subspaces to be blocks. Each
// is constructed when first applied.
struct ProbeSequence {
  std::vector<Probe> probes;
  // The last probe with the scales of H, so that it breaks a symmetry as weakly as H does.
  Probe unbalanced;
};

// Returns the sequences for one-particle symmetries, if there are particles, and for products of
// site permutations and one-site unitaries. The arguments must outlive them.
std::vector<ProbeSequence> make_probes(const CompiledOperator& hamiltonian,
                                       const SupportDecomposition& decomposition,
                                       const Sector& basis);

}  // namespace ethmeasure
