#pragma once

#include <Eigen/Core>
#include <span>

#include "spectrum/blocks/probe.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// Converts complex vectors on the host between a sector's basis and that of an eigensystem, whose
// own vectors may be real or complex. The vectors are columns.
class Eigenbasis {
 public:
  // `algebra` holds the eigenvectors. All three must outlive this.
  Eigenbasis(const Eigensystem& system, Algebra& algebra, Eigensolver& host_solver)
      : system_(system), algebra_(algebra), host_solver_(host_solver) {}

  [[nodiscard]] const Eigensystem& get_system() const { return system_; }
  [[nodiscard]] std::int64_t get_dimension() const { return std::ssize(system_.energies); }

  // Returns the combinations of the eigenvectors `states` with these coefficients.
  [[nodiscard]] Eigen::MatrixXcd expand(IndexRange states,
                                        const Eigen::MatrixXcd& coefficients) const;
  // Returns the overlaps of the eigenvectors `states` with these vectors.
  [[nodiscard]] Eigen::MatrixXcd project(IndexRange states, const Eigen::MatrixXcd& vectors) const;
  // Applies a probe to coefficients of all eigenvectors, and returns such coefficients.
  [[nodiscard]] Eigen::MatrixXcd apply_probe(const Probe& probe,
                                             const Eigen::MatrixXcd& coefficients) const;
  // Returns the columns `states` of a probe's matrix in the eigenbasis.
  [[nodiscard]] Eigen::MatrixXcd compute_probe_columns(const Probe& probe,
                                                       std::span<const std::int64_t> states) const;

  // Overwrites a Hermitian matrix by its eigenvectors, which are real if it is. Returns its
  // ascending eigenvalues.
  std::vector<double> diagonalize(Eigen::MatrixXcd& matrix) const;

 private:
  [[nodiscard]] Eigen::MatrixXcd multiply(IndexRange states, Form form,
                                          const Eigen::MatrixXcd& right) const;

  const Eigensystem& system_;
  Algebra& algebra_;
  Eigensolver& host_solver_;
};

// Returns pseudo-random real numbers of modulus 1/2 to 3/2 that depend on the arguments alone.
Eigen::MatrixXcd make_random_matrix(std::int64_t row_count, std::int64_t column_count,
                                    std::uint64_t seed);

inline bool has_real_entries(const Eigen::MatrixXcd& matrix) {
  return (matrix.imag().array() == 0).all();
}

}  // namespace ethmeasure
