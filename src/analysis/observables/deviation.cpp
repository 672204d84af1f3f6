#include "analysis/observables/deviation.hpp"

#include <cmath>

namespace ethmeasure {

Deviation compute_deviation(std::span<const double> diagonal,
                            std::span<const double> microcanonical,
                            std::span<const std::int64_t> shell_size) {
  double largest = kNoValue;
  Average square;
  for (std::size_t state = 0; state < diagonal.size(); ++state) {
    if (shell_size[state] < 2) continue;
    const double deviation = std::abs(diagonal[state] - microcanonical[state]);
    largest = std::fmax(largest, deviation);
    square.add(deviation * deviation);
  }
  return {largest, std::sqrt(square.get_mean())};
}

}  // namespace ethmeasure
