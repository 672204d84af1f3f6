#include "core/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ethmeasure {

std::string format_bytes(double bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= kKiB;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

double binomial(int n, int k) {
  if (k < 0 || k > n) return 0;
  long double result = 1;  // the extra bits keep the product before each division exact
  for (int i = 1; i <= std::min(k, n - k); ++i) result = result * (n - i + 1) / i;
  return static_cast<double>(result);
}

}  // namespace ethmeasure
