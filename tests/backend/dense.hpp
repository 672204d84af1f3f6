#pragma once

#include <random>
#include <vector>

#include "linalg/algebra.hpp"

namespace ethmeasure::test {

inline std::vector<Complex> make_random_values(std::int64_t count, bool complex,
                                               std::mt19937& random) {
  std::uniform_real_distribution<double> distribution(-1, 1);
  std::vector<Complex> values(count);
  for (Complex& value : values) value = {distribution(random), complex ? distribution(random) : 0};
  return values;
}

inline Buffer upload_as(ScalarType type, const std::vector<Complex>& values, Algebra& algebra) {
  return dispatch(type, [&]<class Real, bool kComplex>() {
    std::vector<Real> reals;
    for (const Complex value : values) {
      reals.push_back(static_cast<Real>(value.real()));
      if (kComplex) reals.push_back(static_cast<Real>(value.imag()));
    }
    return algebra.upload_copy(reals);
  });
}

inline std::vector<Complex> download_as(ScalarType type, const std::byte* data, std::int64_t count,
                                        Algebra& algebra) {
  return dispatch(type, [&]<class Real, bool kComplex>() {
    std::vector<Real> reals(count * type.components());
    algebra.download(reals.data(), data, count * type.bytes());
    std::vector<Complex> values(count);
    for (std::int64_t index = 0; index < count; ++index) {
      values[index] =
          kComplex ? Complex(reals[2 * index], reals[2 * index + 1]) : Complex(reals[index]);
    }
    return values;
  });
}

}  // namespace ethmeasure::test
