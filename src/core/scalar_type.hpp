#pragma once

#include <cstdint>

#include "ethmeasure/core/scalar.hpp"

namespace ethmeasure {

// The element type of an array that a back end holds. Complex numbers are stored (re, im).
struct ScalarType {
  bool complex = false;
  Precision precision = Precision::kDouble;

  [[nodiscard]] constexpr int components() const { return complex ? 2 : 1; }
  [[nodiscard]] constexpr std::int64_t real_bytes() const {
    return precision == Precision::kSingle ? 4 : 8;
  }
  [[nodiscard]] constexpr std::int64_t bytes() const { return components() * real_bytes(); }
  bool operator==(const ScalarType&) const = default;
};

// Calls `function.template operator()<Real, kComplex>()` for the C++ types that `type` stands for.
template <class Function>
decltype(auto) dispatch(ScalarType type, Function&& function) {
  if (type.precision == Precision::kSingle) {
    return type.complex ? function.template operator()<float, true>()
                        : function.template operator()<float, false>();
  }
  return type.complex ? function.template operator()<double, true>()
                      : function.template operator()<double, false>();
}

}  // namespace ethmeasure
