#include "analysis/eth_measure/spins/mask_groups.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ethmeasure::spins {

// From timings on an H200 at L = 18.
double estimate_tile_entry_cost(int unflipped_sites) {
  constexpr int kMaxTileSites = 9;
  constexpr double kTransform = 38;
  constexpr double kProducts = 32;
  return kTransform + std::ldexp(kProducts, std::max(0, unflipped_sites - kMaxTileSites));
}

// Greedy, with the full groups first. On rings 4 to 8% of the patterns end up unused.
std::vector<MaskGroup> cover_with_groups(const MaskClasses& classes, std::vector<bool> requested,
                                         int sites) {
  struct Candidate {
    Mask flips = 0;
    std::array<std::int32_t, kPatterns> newly_covered{};
    int gain = 0;
    double cost = 1;
  };
  const auto make_candidate = [&](Mask mask) {
    Candidate candidate{.flips = mask & ~make_site_mask(kPatternSites)};
    candidate.cost =
        estimate_tile_entry_cost(sites - kPatternSites - std::popcount(candidate.flips));
    candidate.newly_covered.fill(MaskClasses::kNoClass);
    for (Mask pattern = 0; pattern < kPatterns; ++pattern) {
      const std::int32_t index = classes.find_class(candidate.flips | pattern);
      if (index == MaskClasses::kNoClass || !requested[index] ||
          std::ranges::contains(candidate.newly_covered, index)) {
        continue;
      }
      candidate.newly_covered[pattern] = index;
      ++candidate.gain;
    }
    return candidate;
  };

  std::vector<MaskGroup> groups;
  for (int min_gain = kPatterns; min_gain > 0; --min_gain) {
    for (std::int32_t index = 0; index < classes.size(); ++index) {
      if (!requested[index]) continue;
      Candidate best;
      for (const Mask mask : classes.get_members(index)) {
        const Candidate candidate = make_candidate(mask);
        if (candidate.gain / candidate.cost > best.gain / best.cost) best = candidate;
      }
      // Costly classes are assigned in the first round, while the most candidates remain.
      if (best.gain < min_gain && best.cost <= estimate_tile_entry_cost(0)) continue;
      MaskGroup& group = groups.emplace_back(MaskGroup{best.flips});
      for (int pattern = 0; pattern < kPatterns; ++pattern) {
        const std::int32_t covered = best.newly_covered[pattern];
        if (covered == MaskClasses::kNoClass) continue;
        group.multiplicity[pattern] = static_cast<int>(classes.get_members(covered).size());
        requested[covered] = false;
      }
    }
  }
  std::ranges::sort(groups, {}, &MaskGroup::flips);
  return groups;
}

}  // namespace ethmeasure::spins
