#pragma once

#include <cstdint>
#include <vector>

#include "analysis/lambda1/operator_space.hpp"

namespace ethmeasure::lambda1 {

// The Lanczos recurrence for one operator, without reorthogonalization. Lost orthogonality repeats
// converged Ritz values, but never gives one outside the spectrum.
class Lanczos {
 public:
  // Keeps the last `stored_count` >= 3 vectors. `rows` must outlive it.
  Lanczos(const OperatorSpace& operators, const double* rows, const double* start,
          std::int64_t stored_count);

  // Takes `step_count` steps, or fewer if the vectors span an invariant subspace.
  void advance(std::int64_t step_count);
  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }

  // Ascending.
  [[nodiscard]] std::vector<double> compute_ritz_values() const;
  // Returns the norm of the residual of the lowest or the highest Ritz value.
  [[nodiscard]] double compute_residual(double ritz_value) const;
  // Returns the consecutive Ritz vectors with these indices. All vectors must still be stored.
  [[nodiscard]] Array compute_ritz_vectors(const std::vector<std::int64_t>& indices) const;

 private:
  [[nodiscard]] double* get_vector(std::int64_t index) const {
    return vectors_.data() + index % stored_count_ * operators_.get_vector_size();
  }

  const OperatorSpace& operators_;
  const double* rows_;
  std::int64_t stored_count_;
  Array vectors_;
  std::vector<double> diagonal_;
  std::vector<double> subdiagonal_;  // of equal length: the last one couples to the next vector
  bool is_exhausted_ = false;
};

// Returns half the range of an operator's eigenvalues. Both ends converge from a pseudo-random
// vector, and are then moved outward by 1e-7 of the range.
double compute_half_range(const OperatorSpace& operators, const double* rows);

}  // namespace ethmeasure::lambda1
