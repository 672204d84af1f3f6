#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/eth_measure/particles/norm_method.hpp"
#include "analysis/eth_measure/shell_table.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::particles {
namespace {

// Accumulates |Gamma^a - the shell's mean|^2 from the overlaps of each state with earlier ones.
class OverlapSums {
 public:
  OverlapSums(const Shells& shells, std::vector<double>& norms) : shells_(shells), norms_(norms) {}

  // Returns the first state that has a shell in common with `state` or a later one.
  [[nodiscard]] std::int64_t find_first_partner(std::int64_t state) const {
    return std::min(state, find_first_shell(state)->first);
  }

  // Takes the overlaps of `state` with the states up to itself, which end with its own.
  void add(std::int64_t state, std::span<const double> overlaps) {
    const std::int64_t first = state + 1 - std::ssize(overlaps);
    suffix_sums_.resize(overlaps.size());
    std::partial_sum(overlaps.rbegin(), overlaps.rend(), suffix_sums_.rbegin());
    const double self_overlap = overlaps.back();
    for (auto shell = find_first_shell(state);
         shell != shells_.members.end() && shell->first <= state; ++shell) {
      if (shell->size() == 1) continue;
      const std::int64_t row = shell - shells_.members.begin();
      const std::int64_t measured = shells_.measured.first + row;
      const double inverse_size = 1 / static_cast<double>(shell->size());
      const double shell_sum = suffix_sums_[shell->first - first];
      norms_[row] += (2 * shell_sum - self_overlap) * inverse_size * inverse_size;
      if (measured == state) norms_[row] += self_overlap - 2 * shell_sum * inverse_size;
      if (measured < state) norms_[row] -= 2 * overlaps[measured - first] * inverse_size;
    }
  }

 private:
  [[nodiscard]] std::vector<IndexRange>::const_iterator find_first_shell(std::int64_t state) const {
    return std::ranges::upper_bound(shells_.members, state, {}, &IndexRange::last);
  }

  const Shells& shells_;
  std::vector<double>& norms_;
  std::vector<double> suffix_sums_;
};

// The layout of a ring buffer that holds the blocks of a shell's states, and is filled `states` at
// a time.
struct Ring {
  Ring(const BlockProblem& problem, std::int64_t blocks)
      : blocks(blocks),
        states(std::clamp<std::int64_t>(problem.states, 1, problem.gpu ? 128 : 32)),
        slots(states *
              divide_up(std::min(problem.states, problem.shell_size - 1 + states), states)),
        block_stride(BlockGather::get_block_stride(problem.get_row_count())),
        slot_bytes(blocks * block_stride * problem.get_block_type().bytes()),
        products_bytes(blocks * slots * states * problem.get_block_type().bytes()) {}

  [[nodiscard]] double estimate_bytes(const BlockProblem& problem) const {
    return BlockGather::estimate_bytes(problem, problem.get_row_count(), states) +
           static_cast<double>(slots * slot_bytes + products_bytes);
  }

  std::int64_t blocks;
  std::int64_t states;
  std::int64_t slots;
  std::int64_t block_stride;
  std::int64_t slot_bytes;
  std::int64_t products_bytes;
};

// Returns the ring with the most blocks that fits `bytes`, or the one with a single block.
Ring choose_ring(const BlockProblem& problem, double bytes) {
  BlockProblem typical = problem;
  typical.states = problem.splitting.get_dimension();
  typical.shell_size = estimate_typical_shell_size(problem.splitting);
  std::int64_t blocks = problem.blocks;
  while (blocks > 1 &&
         (Ring(problem, blocks).estimate_bytes(problem) > bytes ||
          Ring(typical, blocks).estimate_bytes(typical) > get_default_budget(typical))) {
    --blocks;
  }
  return {problem, blocks};
}

// Returns the squared moduli of `size` products per momentum, summed over the momenta.
std::vector<double> download_overlaps(const Buffer& products, std::int64_t size, ScalarType type,
                                      std::span<const Momentum> momenta, Algebra& algebra) {
  return dispatch(type, [&]<class Real, bool kComplex>() {
    constexpr int kComponents = kComplex ? 2 : 1;
    std::vector<double> overlaps(size);
    std::vector<Real> reals(size * kComponents);
    for (std::int64_t block = 0; block < std::ssize(momenta); ++block) {
      algebra.download(reals.data(), products.get() + block * size * type.bytes(),
                       size * type.bytes());
      const double copies = momenta[block].copies;
      for (std::int64_t index = 0; index < size * kComponents; ++index) {
        overlaps[index / kComponents] += copies * reals[index] * reals[index];
      }
    }
    return overlaps;
  });
}

void add_overlaps(const BlockProblem& problem, BlockGather& gather,
                  std::span<const Momentum> momenta, const MeasureInput& input, OverlapSums& sums) {
  Algebra& algebra = *input.kernels.algebra;
  const ScalarType type = problem.get_block_type();
  const Ring ring(problem, std::ssize(momenta));
  const Buffer slots = algebra.allocate(ring.slots * ring.slot_bytes);
  const Buffer products = algebra.allocate(ring.products_bytes);
  const IndexRange span = get_shell_span(input.shells);
  const auto get_slot = [&](std::int64_t state) { return (state - span.first) % ring.slots; };
  const auto get_view = [&](std::int64_t state) {
    return MatrixView{slots.get() + get_slot(state) * ring.slot_bytes,
                      ring.blocks * ring.block_stride, ring.block_stride};
  };

  for (std::int64_t first = span.first; first < span.last; first += ring.states) {
    const IndexRange loaded{first, std::min(first + ring.states, span.last)};
    const IndexRange partners{sums.find_first_partner(first), loaded.last};
    const std::int64_t size = partners.size() * loaded.size();
    gather.load_states(loaded);
    gather.gather_columns({0, 1}, ring.block_stride, get_view(first).data);
    for (std::int64_t state = partners.first, count = 0; state < partners.last; state += count) {
      count =
          std::min(partners.last - state, ring.slots - get_slot(state));  // up to the ring's end
      algebra.multiply({.type = type,
                        .rows = count,
                        .columns = loaded.size(),
                        .inner = problem.get_row_count(),
                        .batch = ring.blocks,
                        .left = get_view(state),
                        .left_form = Form::kAdjoint,
                        .right = get_view(first),
                        .result = {products.get() + (state - partners.first) * type.bytes(),
                                   partners.size(), size}});
    }
    const std::vector<double> overlaps = download_overlaps(products, size, type, momenta, algebra);
    for (std::int64_t state = first; state < loaded.last; ++state) {
      sums.add(state, std::span(overlaps).subspan((state - first) * partners.size(),
                                                  state + 1 - partners.first));
    }
    input.progress(static_cast<double>(loaded.last - span.first) /
                   static_cast<double>(span.size()));
  }
}

class OverlapMethod final : public NormMethod {
 public:
  [[nodiscard]] std::vector<Tile> make_tiles(const Splitting& splitting, int kept) const override {
    const IndexRange all{0, splitting.get_row_count(kept)};
    return {{all, all}};
  }

  [[nodiscard]] double estimate_cost(const Splitting& splitting, int /*kept*/,
                                     const Tile& tile) const override {
    const auto rows = static_cast<double>(tile.get_orbit_count());
    return static_cast<double>(estimate_typical_shell_size(splitting)) *
               (8 * rows + kTrafficFlops) +
           rows * 2 * kTrafficFlops;
  }

  [[nodiscard]] Workspace estimate_workspace(const BlockProblem& problem) const override {
    return {choose_ring(problem, 0).estimate_bytes(problem),
            choose_ring(problem, HUGE_VAL).estimate_bytes(problem)};
  }

  [[nodiscard]] std::vector<double> compute_norms(const BlockProblem& problem,
                                                  const MergeTables& tables, const Tile& tile,
                                                  std::span<const Momentum> momenta,
                                                  const MeasureInput& input) const override {
    const Ring ring = choose_ring(problem, static_cast<double>(input.workspace_bytes));
    std::vector<double> norms(input.shells.measured.size());
    OverlapSums sums(input.shells, norms);
    for (std::int64_t first = 0; first < std::ssize(momenta); first += ring.blocks) {
      const auto subset =
          momenta.subspan(first, std::min(ring.blocks, std::ssize(momenta) - first));
      BlockGather gather(problem, tables, tile, subset, ring.states, input);
      add_overlaps(problem, gather, subset,
                   make_subtask_input(input, first, subset.size(), momenta.size()), sums);
    }
    return norms;
  }
};

}  // namespace

const NormMethod& get_overlap_method() {
  static const OverlapMethod method;
  return method;
}

}  // namespace ethmeasure::particles
