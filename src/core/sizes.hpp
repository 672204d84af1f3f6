#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure {

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = 1024 * kKiB;
inline constexpr std::int64_t kGiB = 1024 * kMiB;

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

// Narrows a size for a library or table with shorter indices; `what` names it in the error.
template <class To, class From>
To checked_size(From value, std::string_view what) {
  if (!std::in_range<To>(value)) {
    throw ResourceError(std::string(what) + " is " + std::to_string(value) +
                        ", above the limit of " + std::to_string(std::numeric_limits<To>::max()));
  }
  return static_cast<To>(value);
}

// For example "1.5 GiB". Takes a double, since the size of a refused job can exceed any integer.
std::string format_bytes(double bytes);

// C(n, k); zero outside 0 <= k <= n. Exact below 2^53.
double binomial(int n, int k);

}  // namespace ethmeasure
