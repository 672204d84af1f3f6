#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// The non-zero doubles of a dense array.
struct DenseEntries {
  std::vector<std::int64_t> position;
  std::vector<double> value;
};

// Solves eigenproblems by packing their operators into one dense buffer in the back end's memory.
// Each is scaled by a power of two to a norm bound in [1/2, 1), so that no absolute threshold of a
// solver depends on the unit of energy.
class PackedEigensolver : public Eigensolver {
 public:
  explicit PackedEigensolver(Algebra& algebra) : algebra_(algebra) {}

  std::vector<Eigensystem> solve(std::span<const Eigenproblem> problems) final;

 protected:
  Algebra& get_algebra() { return algebra_; }

 private:
  // Writes the entries to `dense`, in the back end's memory.
  virtual void scatter(const DenseEntries& entries, double* dense) = 0;

  Algebra& algebra_;
};

// Throws SelfCheckError unless LAPACK's or cuSOLVER's `info` is zero for each matrix and the
// eigenvalues are finite.
void check_solved(std::span<const int> info, std::span<const double> eigenvalues);

}  // namespace ethmeasure
