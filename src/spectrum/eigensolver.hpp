#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/sizes.hpp"
#include "linalg/linear_operator.hpp"
#include "spectrum/eigensystem.hpp"

namespace ethmeasure {

// Which eigenpairs of an operator to compute.
struct SpectrumRequest {
  // The indices, in ascending order of energy, of the eigenvalues that form the sector. They are
  // fewer than all where the operator shifts other multiplets of total spin out of the way.
  IndexRange sector_states;
};

struct Eigenproblem {
  const LinearOperator* op = nullptr;
  SpectrumRequest request;
};

class Eigensolver {
 public:
  virtual ~Eigensolver() = default;

  // Solves a batch of problems of one dimension, in real arithmetic if all operators are real.
  // Throws SelfCheckError if the solver fails, and ResourceError.
  virtual std::vector<Eigensystem> solve(std::span<const Eigenproblem> problems) = 0;

  // Diagonalizes `batch_size` packed Hermitian matrices in the back end's memory, of which it reads
  // the lower triangles. They are overwritten, by their eigenvectors if `compute_vectors`. Returns
  // the eigenvalues of one matrix after another.
  virtual std::vector<double> solve_dense(std::byte* matrices, std::int64_t dimension,
                                          std::int64_t batch_size, bool complex,
                                          bool compute_vectors) = 0;

  // Returns the peak memory on the back end, in bytes, of solve() for one problem.
  [[nodiscard]] virtual double get_required_bytes(double dimension, bool complex) const = 0;
};

// Returns the usual get_required_bytes() of a GPU, for estimates on a machine without one.
inline double estimate_gpu_solver_bytes(double dimension, bool complex) {
  const double matrix = dimension * dimension * static_cast<double>(ScalarType{complex}.bytes());
  return 5 * matrix + 4096 * dimension + 2 * kMiB;
}

}  // namespace ethmeasure
