#pragma once

#include <Eigen/Core>
#include <vector>

#include "analysis/lambda1/orbit_basis.hpp"

namespace ethmeasure::lambda1 {

// An irreducible representation of the signed permutations U_g.
struct Irrep {
  std::vector<Eigen::MatrixXcd> matrices;  // by element; unitary
  bool real = false;                       // every matrix
  int copy_count = 1;                      // 2 if it also stands for its complex conjugate
  // The index of the irrep that differs from this one by the sign of the elements with a flip.
  std::int64_t flip_partner = 0;

  [[nodiscard]] int get_dimension() const { return static_cast<int>(matrices[0].rows()); }
};

// Returns all irreps of the basis's group. For `real_operators`, it makes them real where possible,
// and keeps one of each conjugate pair.
std::vector<Irrep> find_irreps(const OrbitBasis& basis, bool real_operators);

// Returns, as columns, an orthonormal basis of the vectors that transform under an orbit's
// stabilizer as its representative does.
Eigen::MatrixXcd find_orbit_vectors(const OrbitBasis& basis, const Irrep& irrep,
                                    std::int64_t orbit);

}  // namespace ethmeasure::lambda1
