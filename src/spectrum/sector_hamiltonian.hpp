#pragma once

#include <memory>

#include "linalg/linear_operator.hpp"
#include "operators/compiled_operator.hpp"
#include "spectrum/eigensolver.hpp"
#include "symmetry/sector_choice.hpp"

namespace ethmeasure {

class SparseOperator;

// A Hamiltonian's matrix in the basis of a sector, and the eigenproblem for that sector.
class SectorHamiltonian {
 public:
  SectorHamiltonian(const CompiledOperator& hamiltonian, const SectorChoice& choice,
                    const Sector& basis);

  [[nodiscard]] const LinearOperator& get_operator() const;
  // Where total spin is resolved, its operator has a multiple of S^2 - S(S + 1) added, which shifts
  // the other multiplets out of the sector's range of energies. It refers to this object.
  [[nodiscard]] Eigenproblem get_eigenproblem() const;
  // Returns the energy to which rounding errors in the matrix are proportional: its norm, or the
  // largest term if terms cancel.
  [[nodiscard]] double get_scale() const { return scale_; }

 private:
  std::shared_ptr<const SparseOperator> hamiltonian_;
  std::shared_ptr<const SparseOperator> shifted_;  // the same, unless total spin is resolved
  SpectrumRequest request_;
  double scale_;
};

}  // namespace ethmeasure
