#pragma once

#include <cmath>
#include <limits>

#include "ethmeasure/core/scalar.hpp"

namespace ethmeasure {

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// Returns |re| + |im|, a cheap bound on the modulus.
inline double get_magnitude(Complex value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

// Returns `sum` with each component set to zero that is only the rounding error of its summands.
// `magnitude` is the total of their magnitudes.
inline Complex drop_rounding_error(Complex sum, double magnitude) {
  const double error = 8 * kEpsilon * magnitude;
  return {std::abs(sum.real()) > error ? sum.real() : 0,
          std::abs(sum.imag()) > error ? sum.imag() : 0};
}

}  // namespace ethmeasure
