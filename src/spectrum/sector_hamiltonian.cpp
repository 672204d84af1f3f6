#include "spectrum/sector_hamiltonian.hpp"

#include <algorithm>

#include "linalg/sparse_operator.hpp"
#include "operators/sector_matrix.hpp"
#include "symmetry/total_spin.hpp"

namespace ethmeasure {

SectorHamiltonian::SectorHamiltonian(const CompiledOperator& hamiltonian,
                                     const SectorChoice& choice, const Sector& basis)
    : request_{{choice.lower_spin_states, choice.lower_spin_states + choice.dimension}} {
  SparseMatrix matrix = build_symmetric_matrix(hamiltonian, basis);
  // Where the terms cancel within the sector, their rounding errors would pass for a spectrum.
  if (compute_norm_bound(matrix) <= 4 * kEpsilon * hamiltonian.get_norm_bound()) matrix.setZero();
  hamiltonian_ = shifted_ = std::make_shared<SparseOperator>(std::move(matrix), basis.is_real());
  const double norm = hamiltonian_->get_norm_bound();
  scale_ = std::max(norm, hamiltonian.get_scale());
  if (choice.dimension == choice.matrix_dimension) return;

  const double spin = choice.numbers[Symmetry::kTotalSpin].value;
  const double nearest_gap = spin >= 1 ? 2 * spin : 2 * spin + 2;  // between eigenvalues of S^2
  const double strength = norm > 0 ? 2.5 * norm / nearest_gap : scale_ > 0 ? scale_ : 1;
  SparseMatrix identity(choice.matrix_dimension, choice.matrix_dimension);
  identity.setIdentity();
  const SparseMatrix spin_squared =
      build_symmetric_matrix(make_total_spin_operator(basis.get_hilbert_space()), basis);
  shifted_ = std::make_shared<SparseOperator>(
      hamiltonian_->get_matrix() + strength * (spin_squared - spin * (spin + 1) * identity),
      basis.is_real());
}

const LinearOperator& SectorHamiltonian::get_operator() const { return *hamiltonian_; }

Eigenproblem SectorHamiltonian::get_eigenproblem() const { return {shifted_.get(), request_}; }

}  // namespace ethmeasure
