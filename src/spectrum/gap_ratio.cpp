#include "spectrum/gap_ratio.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "spectrum/eigensystem.hpp"

namespace ethmeasure {

IndexRange get_bulk_levels(std::int64_t count, double bulk) {
  // In binary, 10 (1 - 0.8) / 2 falls just short of 1.
  constexpr double kRoundingMargin = 1e-9;
  const auto dropped =
      static_cast<std::int64_t>(static_cast<double>(count) * (1 - bulk) / 2 + kRoundingMargin);
  return {dropped, count - dropped};
}

std::vector<double> compute_gap_ratios(std::span<const double> energies, IndexRange levels) {
  std::vector<double> ratios;
  for (std::int64_t level = levels.first + 2; level < levels.last; ++level) {
    const double lower = energies[level - 1] - energies[level - 2];
    const double upper = energies[level] - energies[level - 1];
    if (lower > 0 || upper > 0) ratios.push_back(std::min(lower, upper) / std::max(lower, upper));
  }
  return ratios;
}

double compute_mean_gap_ratio(std::span<const double> energies, IndexRange levels) {
  const std::vector<double> ratios = compute_gap_ratios(energies, levels);
  if (ratios.empty()) return std::numeric_limits<double>::quiet_NaN();
  return std::ranges::fold_left(ratios, 0.0, std::plus()) / static_cast<double>(ratios.size());
}

std::vector<std::int64_t> compute_multiplicities(std::span<const double> energies) {
  std::vector<std::int64_t> counts;
  for (const IndexRange level : find_clusters(energies)) {
    counts.insert(counts.end(), level.size(), level.size());
  }
  return counts;
}

std::int64_t count_degenerate_states(std::span<const double> energies) {
  return std::ssize(energies) - std::ranges::count(compute_multiplicities(energies), 1);
}

}  // namespace ethmeasure
