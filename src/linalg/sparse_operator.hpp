#pragma once

#include "core/sparse_matrix.hpp"
#include "linalg/linear_operator.hpp"

namespace ethmeasure {

// The Hermitian operator that the lower triangle of a sparse matrix defines.
class SparseOperator final : public LinearOperator {
 public:
  // Takes the contents of `matrix`. The operator is real if `real_basis` and its elements are.
  SparseOperator(SparseMatrix&& matrix, bool real_basis);

  [[nodiscard]] const SparseMatrix& get_matrix() const { return matrix_; }

  [[nodiscard]] std::int64_t get_dimension() const override { return matrix_.rows(); }
  [[nodiscard]] bool is_real() const override { return real_; }
  [[nodiscard]] double get_norm_bound() const override { return norm_bound_; }
  void for_each_lower_element(const ElementVisitor& visit) const override;
  void multiply_shifted(std::byte* vectors, bool complex,
                        std::span<const double> shifts) const override;

 private:
  SparseMatrix matrix_;
  bool real_;
  double norm_bound_;
};

}  // namespace ethmeasure
