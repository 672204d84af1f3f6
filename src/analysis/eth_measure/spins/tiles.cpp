#include "analysis/eth_measure/spins/tiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace ethmeasure::spins {
namespace {

Mask select_lowest_sites(Mask set, int count) {
  Mask remaining = set;
  for (int taken = 0; taken < count; ++taken) remaining &= remaining - 1;
  return set ^ remaining;
}

Mask get_fixed_sites(const Tile& tile) { return tile.flips & ~tile.spanned; }
int count_free_flips(const Tile& tile) {
  return kPatternSites + std::popcount(tile.flips & tile.spanned);
}

Tile make_first_tile(const MaskGroup& group, int sites, const TileShape& shape) {
  const Mask upper = make_site_mask(sites) & ~make_site_mask(kPatternSites);
  const Mask unflipped = upper & ~group.flips;
  Tile tile{.flips = group.flips, .spanned = upper & make_site_mask(shape.low_sites)};
  tile.spanned |= select_lowest_sites(unflipped & ~tile.spanned,
                                      shape.max_spanned - std::popcount(tile.spanned));
  tile.folded = unflipped & ~tile.spanned;
  // Swapping row and column conjugates an entry, so the top fixed site needs only the digit 0.
  tile.spanned |=
      select_lowest_sites(get_fixed_sites(tile) & ~std::bit_floor(get_fixed_sites(tile)),
                          shape.min_spanned - std::popcount(tile.spanned));
  return tile;
}

// Returns a sort key with a ternary digit per site, highest first: spanned, fixed at 0 or at 1.
std::uint64_t get_locality_key(const Tile& tile, int sites) {
  std::uint64_t key = sites - std::popcount(tile.folded);
  const Mask fixed = get_fixed_sites(tile);
  for (int site = sites - 1; site >= 0; --site) {
    key = 3 * key + (fixed >> site & 1U) + (tile.row >> site & 1U);
  }
  return key;
}

}  // namespace

std::vector<Tile> split_into_tiles(std::span<const MaskGroup> groups, const SpinSector& sector,
                                   const TileShape& shape) {
  const int sites = sector.space.lattice.site_count;
  std::vector<std::pair<std::uint64_t, Tile>> keyed;
  for (const MaskGroup& group : groups) {
    Tile tile = make_first_tile(group, sites, shape);
    const Mask fixed = get_fixed_sites(tile);
    const Mask halved = std::bit_floor(fixed);
    for (Mask pattern = 0; pattern < kPatterns; ++pattern) {
      const int transformed = sites - std::popcount(group.flips | pattern);
      tile.weight[pattern] =
          std::ldexp(group.multiplicity[pattern], (halved != 0 ? 1 : 0) - transformed);
    }

    do {  // every digit of the fixed sites, and every sign of the folded ones
      do {
        tile.bodies = std::popcount(tile.flips | tile.fold_signs);
        if (tile.bodies <= sector.m_max &&
            sector.filter.may_contribute({tile.row, tile.row ^ fixed},
                                         2 * std::popcount(tile.row) - std::popcount(fixed),
                                         count_free_flips(tile))) {
          keyed.emplace_back(get_locality_key(tile, sites), tile);
        }
        tile.fold_signs = get_next_subset(tile.fold_signs, tile.folded);
      } while (tile.fold_signs != 0);
      tile.row = get_next_subset(tile.row, fixed & ~halved);
    } while (tile.row != 0);
  }
  std::ranges::sort(keyed, {}, [](const auto& entry) {
    return std::tuple(entry.first, entry.second.flips, entry.second.fold_signs);
  });
  std::vector<Tile> tiles;
  tiles.reserve(keyed.size());
  for (const auto& entry : keyed) tiles.push_back(entry.second);
  return tiles;
}

double estimate_cpu_nonzero_fraction(const MaskGroup& group, const SpinSector& sector) {
  constexpr TileShape kTypicalShape{.low_sites = 3, .min_spanned = 5, .max_spanned = 32};
  const Tile tile = make_first_tile(group, sector.space.lattice.site_count, kTypicalShape);
  return sector.filter.estimate_contributing_fraction(get_fixed_sites(tile),
                                                      count_free_flips(tile));
}

std::int64_t count_tile_entries(const Tile& tile, const TileShape& shape) {
  return std::int64_t{kPatterns} * kPatterns
         << std::max(std::popcount(tile.spanned), shape.min_spanned);
}

}  // namespace ethmeasure::spins
