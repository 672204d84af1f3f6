#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "analysis/eth_measure/shell_table.hpp"
#include "analysis/eth_measure/spins/expander.hpp"

namespace ethmeasure::spins {

// Some of the ways to choose different digits for row and column on each flipped site of a mask.
// Of two choices that differ by swapping row and column, only one is numbered.
struct MaskSlice {
  Mask mask = 0;
  int multiplicity = 1;  // the number of masks that it represents
  IndexRange pairs;
  std::int64_t pass = 0;  // see TransformSplit
};

// Returns the number of such choices for `flipped` sites with `radix` digits each.
std::int64_t count_pairs(int radix, int flipped);

// Returns the number of outputs of a transform over `sites` sites with at most `bodies` bodies.
double count_outputs(int radix, int sites, int bodies);

// How a mask's unflipped sites divide into inner and outer ones.
struct TransformSplit {
  TransformSplit(const HilbertSpace& space, int flipped, std::int64_t pairs, int m_max);

  int inner_sites = 0;
  int outer_sites = 0;
  std::int64_t passes = 1;  // over psi, each for up to kMaxOuterRows rows of the outer transform
};

// Returns TransformSplit::passes, which does not depend on the number of pairs.
std::int64_t count_passes(const HilbertSpace& space, int flipped, int m_max);

// The lists that a CoefficientBatch points to, on the host.
struct CoefficientLists {
  std::vector<CoefficientBlock> blocks;
  std::vector<CoefficientTask> tasks;
  std::vector<AddressPair> pairs;
  std::vector<std::uint32_t> offsets;
  std::vector<double> weights;
  std::vector<OutputIndex> output_indices;
  std::vector<FeatureSegment> segments;  // for m = 1, 2, ..., in elements
  std::int64_t many_row_blocks = 0;
  std::int64_t width = 0;
  double fraction_done = 0;  // of the slices, after these lists
};

struct ListLimits {
  std::int64_t width = 0;  // at least kMaxOuterRows * kMaxInnerStates
  std::int64_t bytes = 0;  // may be exceeded by one task
};

// Calls `visit` with successive lists, each within `limits`, that together cover the slices.
void for_each_coefficient_lists(std::span<const MaskSlice> slices, const SpinSector& sector,
                                ListLimits limits,
                                const std::function<void(const CoefficientLists&)>& visit);

}  // namespace ethmeasure::spins
