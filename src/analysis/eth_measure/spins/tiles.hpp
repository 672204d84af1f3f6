#pragma once

#include <span>
#include <vector>

#include "analysis/eth_measure/spins/expander.hpp"
#include "analysis/eth_measure/spins/mask_groups.hpp"

namespace ethmeasure::spins {

// Returns the tiles of the groups that can be non-zero: costly ones first, and otherwise ordered so
// that consecutive tiles read nearby addresses.
std::vector<Tile> split_into_tiles(std::span<const MaskGroup> groups, const SpinSector& sector,
                                   const TileShape& shape);

// Returns roughly the fraction of a group's entries that are in non-zero tiles on a CPU. A GPU's
// tiles are so large that most are non-zero.
double estimate_cpu_nonzero_fraction(const MaskGroup& group, const SpinSector& sector);

// Returns the number of running sums of a tile.
std::int64_t count_tile_entries(const Tile& tile, const TileShape& shape);

}  // namespace ethmeasure::spins
