#pragma once

#include <Eigen/SparseCore>

#include "ethmeasure/core/scalar.hpp"

namespace ethmeasure {

// A matrix on the host, in compressed columns.
using SparseMatrix = Eigen::SparseMatrix<Complex>;

// Whether every element is real.
inline bool has_real_elements(const SparseMatrix& matrix) {
  return (matrix.coeffs().imag() == 0).all();
}

// Returns the largest sum of moduli in a column, which bounds the eigenvalues.
inline double compute_norm_bound(const SparseMatrix& matrix) {
  return (Eigen::RowVectorXd::Ones(matrix.rows()) * matrix.cwiseAbs()).maxCoeff();
}

}  // namespace ethmeasure
