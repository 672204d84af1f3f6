#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "ethmeasure/core/scalar.hpp"

namespace ethmeasure {

// A Hermitian operator on the host, as the eigensolvers see it.
class LinearOperator {
 public:
  using ElementVisitor = std::function<void(std::int64_t row, std::int64_t column, Complex value)>;

  virtual ~LinearOperator() = default;

  [[nodiscard]] virtual std::int64_t get_dimension() const = 0;
  // Whether its eigenvectors are to be computed in real arithmetic.
  [[nodiscard]] virtual bool is_real() const = 0;
  // Returns an upper bound on the moduli of its eigenvalues.
  [[nodiscard]] virtual double get_norm_bound() const = 0;

  // Visits the non-zero elements with row >= column.
  virtual void for_each_lower_element(const ElementVisitor& visit) const = 0;

  // Replaces vector i by (operator - shifts[i]) * vector i, accumulated in extended precision.
  // `vectors` is host memory that holds shifts.size() vectors of doubles, one after another.
  virtual void multiply_shifted(std::byte* vectors, bool complex,
                                std::span<const double> shifts) const = 0;
};

}  // namespace ethmeasure
