#pragma once

#include <numeric>

#include "ethmeasure/core/scalar.hpp"

namespace ethmeasure {

// The root of unity exp(2 pi i numerator / denominator), stored exactly and in lowest terms.
class Phase {
 public:
  constexpr Phase() = default;
  constexpr Phase(int numerator, int denominator)
      : denominator_(denominator / std::gcd(numerator, denominator)),
        numerator_((numerator / (denominator / denominator_) % denominator_ + denominator_) %
                   denominator_) {}

  [[nodiscard]] constexpr int get_denominator() const { return denominator_; }
  // Returns the numerator over `denominator`, which must be a multiple of get_denominator().
  [[nodiscard]] constexpr int get_numerator(int denominator) const {
    return numerator_ * (denominator / denominator_);
  }
  [[nodiscard]] constexpr bool is_real() const { return denominator_ <= 2; }
  // Returns the square root whose angle is in [0, pi).
  [[nodiscard]] constexpr Phase get_square_root() const { return {numerator_, 2 * denominator_}; }
  // Exact at 1, i, -1 and -i, so that real sectors have real amplitudes.
  [[nodiscard]] Complex to_complex() const;

  constexpr Phase operator*(Phase other) const {
    const int denominator = std::lcm(denominator_, other.denominator_);
    return {get_numerator(denominator) + other.get_numerator(denominator), denominator};
  }
  constexpr Phase operator/(Phase other) const {
    return *this * Phase(-other.numerator_, other.denominator_);
  }
  bool operator==(const Phase&) const = default;

 private:
  int denominator_ = 1;
  int numerator_ = 0;
};

}  // namespace ethmeasure
