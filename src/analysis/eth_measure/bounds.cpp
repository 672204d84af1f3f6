#include "analysis/eth_measure/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/averages.hpp"

namespace ethmeasure {

Bounds compute_bounds(std::span<const double> deviation_sq, int m_max,
                      std::span<const std::int64_t> shell_size, double space_dimension) {
  Bounds bounds;
  bounds.lambda2.assign(m_max, kNoValue);
  for (std::size_t row = 0; row < shell_size.size(); ++row) {
    if (shell_size[row] < 2) continue;
    double sum = 0;
    for (int m = 0; m < m_max; ++m) {
      sum += deviation_sq[row * m_max + m];
      // Rounding can leave a w_m that vanishes by symmetry slightly negative.
      bounds.lambda2[m] = std::fmax(bounds.lambda2[m], std::sqrt(std::max(sum, 0.0)));
    }
  }
  for (const double lower : bounds.lambda2) {
    bounds.lambda1_upper.push_back(std::sqrt(space_dimension) * lower);
  }
  return bounds;
}

}  // namespace ethmeasure
