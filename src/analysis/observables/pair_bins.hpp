#pragma once

#include <cstdint>
#include <vector>

#include "spectrum/shells.hpp"

namespace ethmeasure {

// They divide the frequencies from 0 to E_max - E_min evenly.
inline constexpr std::int64_t kFrequencyBins = 128;

// The pairs of eigenstates a < b whose mean energy is in the window, by frequency E_b - E_a.
struct PairBins {
  PairBins(const Eigensystem& system, const Window& window);

  // Returns the range of every a that is paired with one of these b.
  [[nodiscard]] IndexRange find_partners(IndexRange states) const;

  // A row of kFrequencyBins + 1 for each b. Its bin j holds the a from row[j + 1] to row[j] - 1.
  std::vector<std::int32_t> edges;
  std::vector<double> frequency;    // the middle of each bin
  std::vector<std::int64_t> pairs;  // in each bin
};

}  // namespace ethmeasure
