#pragma once

#include <array>
#include <vector>

#include "analysis/eth_measure/spin_kernels.hpp"
#include "analysis/eth_measure/spins/flip_masks.hpp"

namespace ethmeasure::spins {

// Four masks that differ only on sites 0 and 1, so that one load of psi serves them all.
struct MaskGroup {
  Mask flips = 0;                             // on the other sites
  std::array<int, kPatterns> multiplicity{};  // masks represented by each pattern; may be 0
};

// Returns the cost of one entry of a group, in DGEMM flops. It grows with `unflipped_sites` once
// their transform exceeds a GPU's tile.
double estimate_tile_entry_cost(int unflipped_sites);

// Returns a small set of groups, ascending in `flips`, that contains one mask of each class whose
// entry in `requested` is true.
std::vector<MaskGroup> cover_with_groups(const MaskClasses& classes, std::vector<bool> requested,
                                         int sites);

}  // namespace ethmeasure::spins
