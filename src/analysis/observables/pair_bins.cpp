#include "analysis/observables/pair_bins.hpp"

#include <algorithm>

namespace ethmeasure {

PairBins::PairBins(const Eigensystem& system, const Window& window)
    : edges(system.energies.size() * (kFrequencyBins + 1)), pairs(kFrequencyBins) {
  const std::span<const double> energies = system.energies;
  const double tolerance = system.sector.rounding_error;
  const double step = system.sector.get_width() / kFrequencyBins;
  for (int bin = 0; bin < kFrequencyBins; ++bin) frequency.push_back((bin + 0.5) * step);

  // For each bin, how many states lie at least its lowest frequency below b. They only grow with b.
  std::vector<std::int64_t> below(kFrequencyBins);
  for (std::int64_t b = 0; b < std::ssize(energies); ++b) {
    const std::span<const double> lower = energies.first(b);
    const std::int64_t first =
        std::ranges::lower_bound(lower, 2 * (window.min - tolerance) - energies[b]) - lower.begin();
    const std::int64_t last =
        std::ranges::upper_bound(lower, 2 * (window.max + tolerance) - energies[b]) - lower.begin();
    std::int32_t* const row = &edges[b * (kFrequencyBins + 1)];
    for (int bin = 0; bin < kFrequencyBins; ++bin) {
      const double highest = energies[b] + tolerance - bin * step;
      while (below[bin] < b && energies[below[bin]] <= highest) ++below[bin];
      row[bin] = static_cast<std::int32_t>(std::clamp(below[bin], first, last));
    }
    row[kFrequencyBins] = static_cast<std::int32_t>(first);
    for (int bin = 0; bin < kFrequencyBins; ++bin) pairs[bin] += row[bin] - row[bin + 1];
  }
}

IndexRange PairBins::find_partners(IndexRange states) const {
  IndexRange range;
  for (std::int64_t b = states.first; b < states.last; ++b) {
    const IndexRange own{edges[b * (kFrequencyBins + 1) + kFrequencyBins],
                         edges[b * (kFrequencyBins + 1)]};
    if (own.size() == 0) continue;
    if (range.size() == 0) range = own;
    range = {std::min(range.first, own.first), std::max(range.last, own.last)};
  }
  return range;
}

}  // namespace ethmeasure
