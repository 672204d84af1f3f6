#include "symmetry/total_spin.hpp"

#include <cmath>

namespace ethmeasure {
namespace {

struct WeightedOperation {
  SymmetryOperation operation;
  Complex weight;
};

// Returns the projector onto the sector, as a sum of operations.
std::vector<WeightedOperation> expand_projector(const SectorSpec& sector, int cell_count) {
  const HilbertSpace& space = sector.hilbert_space;
  const bool anticommute = space.get_max_occupation() % 2 != 0;  // flip and z-parity
  std::vector<WeightedOperation> sum = {{{space.lattice.make_translation(0)}, 1}};
  for (const auto& [operation, eigenvalue] : sector.symmetries) {
    const int order = sum.size() == 1 && cell_count > 0 ? cell_count : 2;
    const Complex inverse = std::conj(eigenvalue.to_complex());
    std::vector<WeightedOperation> extended;
    for (WeightedOperation term : sum) {
      term.weight /= order;
      for (int power = 0; power < order; ++power) {
        extended.push_back(term);
        const bool reordered = anticommute && operation.z_parity && term.operation.flip;
        term = {operation * term.operation, term.weight * (reordered ? -inverse : inverse)};
      }
    }
    sum = std::move(extended);
  }
  return sum;
}

// Returns how many product states of each occupation a permutation of the sites leaves unchanged.
std::vector<double> count_fixed_states(const SitePermutation& image, const HilbertSpace& space) {
  const int max_digit = space.local_space.get_max_digit();
  std::vector<double> counts(space.get_max_occupation() + 2);
  counts[0] = 1;
  std::vector<bool> visited(image.size());
  for (int start = 0; start < std::ssize(image); ++start) {
    int length = 0;
    for (int site = start; !visited[site]; site = image[site], ++length) visited[site] = true;
    if (length == 0) continue;
    for (auto sum = static_cast<int>(counts.size()) - 1; sum > 0; --sum) {
      for (int digit = 1; digit <= max_digit && digit * length <= sum; ++digit) {
        counts[sum] += counts[sum - digit * length];
      }
    }
  }
  return counts;
}

}  // namespace

CompiledOperator make_total_spin_operator(const HilbertSpace& space) {
  using enum SiteOperator;
  OperatorSum sum;
  for (int i = 0; i < space.lattice.site_count; ++i) {  // S^2 = S- S+ + Sz^2 + Sz
    sum.push_back({1, {{kSz, i}}});
    for (int j = 0; j < space.lattice.site_count; ++j) {
      sum.push_back({1, {{kSm, i}, {kSp, j}}});
      sum.push_back({1, {{kSz, i}, {kSz, j}}});
    }
  }
  return {space, sum};
}

// The trace of the sector's projector over the multiplets of each spin. A permutation of the sites
// acts among the multiplets, and the flip and z-parity act within each.
std::vector<std::int64_t> count_by_total_spin(const SectorSpec& sector, int cell_count) {
  const int full = sector.hilbert_space.get_max_occupation();
  std::vector<Complex> traces(full + 1);
  for (const auto& [operation, weight] : expand_projector(sector, cell_count)) {
    const std::vector<double> fixed =
        count_fixed_states(operation.site_image, sector.hilbert_space);
    for (int top = full; 2 * top >= full; --top) {  // the occupation of a multiplet's highest state
      double within = 0;
      for (int sum = full - top; sum <= top; ++sum) {
        if (sector.charges[kOccupation].value_or(sum) != sum) continue;
        if (operation.flip && 2 * sum != full) continue;
        const int signs = (operation.z_parity ? full - sum : 0) + (operation.flip ? full - top : 0);
        within += signs % 2 == 0 ? 1 : -1;
      }
      traces[2 * top - full] += weight * within * (fixed[top] - fixed[top + 1]);
    }
  }
  std::vector<std::int64_t> counts;
  counts.reserve(traces.size());
  for (const Complex trace : traces) counts.push_back(std::llround(trace.real()));
  return counts;
}

}  // namespace ethmeasure
