#include "spectrum/eigensystem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/rounding.hpp"
#include "linalg/backend_array.hpp"

namespace ethmeasure {

SectorSpectrum describe_spectrum(std::span<const double> energies, double rounding_error) {
  const double lowest = energies.front();
  // Summing differences from the lowest level keeps a large constant in H from costing digits.
  const double sum = std::ranges::fold_left(
      energies, 0.0, [&](double total, double energy) { return total + (energy - lowest); });
  return {std::ssize(energies), lowest, energies.back(),
          lowest + sum / static_cast<double>(energies.size()), rounding_error};
}

double estimate_rounding_error(double norm, std::int64_t dimension) {
  return (16 + std::sqrt(dimension)) * kEpsilon * norm;
}

std::vector<IndexRange> find_clusters(std::span<const double> energies, double max_gap) {
  std::vector<IndexRange> clusters;
  for (std::int64_t state = 0; state < std::ssize(energies); ++state) {
    if (state == 0 || energies[state] - energies[state - 1] > max_gap) {
      clusters.push_back({state, state});
    }
    ++clusters.back().last;
  }
  return clusters;
}

void equalize_levels(std::span<double> energies, double tolerance) {
  for (const IndexRange cluster : find_clusters(energies, tolerance)) {
    const std::span<double> level = energies.subspan(cluster.first, cluster.size());
    std::ranges::fill(level, std::midpoint(level.front(), level.back()));
  }
}

std::vector<Complex> download_vectors(const Eigenvectors& vectors, IndexRange states,
                                      Algebra& algebra) {
  const std::byte* const source = vectors.get_vector(states.first);
  const std::int64_t count = states.size() * vectors.length;
  if (vectors.complex) return download_values<Complex>(algebra, source, count);
  return {std::from_range, download_values<double>(algebra, source, count)};
}

}  // namespace ethmeasure
