#pragma once

#include <span>
#include <vector>

#include "analysis/eth_measure/spins/expander.hpp"
#include "analysis/eth_measure/spins/mask_groups.hpp"

namespace ethmeasure::spins {

// Returns the groups' contribution to w (measured states x m_max), computed by the tile kernel.
std::vector<double> measure_by_tiles(std::span<const MaskGroup> groups, const SpinSector& sector,
                                     const TileShape& shape, const MeasureInput& input);

// Returns the workspace of that function, for `states` eigenstates.
Workspace estimate_tile_workspace(std::span<const MaskGroup> groups, const SpinSector& sector,
                                  ScalarType type, std::int64_t states, bool gpu);

}  // namespace ethmeasure::spins
