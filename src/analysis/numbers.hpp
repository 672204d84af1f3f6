#pragma once

#include <cstddef>
#include <cstdint>

#include "core/host_device.hpp"

namespace ethmeasure {

// A complex number that device code can use.
struct Amplitude {
  double re = 0;
  double im = 0;

  [[nodiscard]] ETHMEASURE_HOST_DEVICE double norm() const { return re * re + im * im; }
  [[nodiscard]] ETHMEASURE_HOST_DEVICE Amplitude conjugate() const { return {re, -im}; }
  ETHMEASURE_HOST_DEVICE Amplitude operator*(Amplitude other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  ETHMEASURE_HOST_DEVICE void operator+=(Amplitude other) {
    re += other.re;
    im += other.im;
  }
};

// An array of real or of complex doubles.
struct Numbers {
  double* data = nullptr;
  bool complex = false;

  Numbers() = default;
  ETHMEASURE_HOST_DEVICE Numbers(double* values, bool is_complex)
      : data(values), complex(is_complex) {}
  Numbers(std::byte* bytes, bool is_complex)
      : data(reinterpret_cast<double*>(bytes)), complex(is_complex) {}

  ETHMEASURE_HOST_DEVICE Amplitude operator[](std::int64_t index) const {
    return complex ? Amplitude{data[2 * index], data[2 * index + 1]} : Amplitude{data[index], 0};
  }
  ETHMEASURE_HOST_DEVICE void set(std::int64_t index, Amplitude value) const {
    data[complex ? 2 * index : index] = value.re;
    if (complex) data[2 * index + 1] = value.im;
  }
};

}  // namespace ethmeasure
