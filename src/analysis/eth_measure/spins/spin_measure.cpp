#include "analysis/eth_measure/spins/spin_measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/eth_measure/spins/coefficient_table.hpp"
#include "analysis/eth_measure/spins/tile_walk.hpp"
#include "analysis/eth_measure/spins/tiles.hpp"
#include "basis/symmetry_group.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/error.hpp"

namespace ethmeasure::spins {
namespace {

constexpr double kMaxAddresses = 0x1p31;
constexpr double kMaxMasks = 0x1p24;
constexpr double kEntriesPerSlice = 0x1p20;
constexpr double kMaxPairs = 0x1p60;
constexpr double kMaxSlices = 0x1p22;
constexpr int kMinTileSites = 4;  // a tile's vectors hold up to 16 addresses

double count_entries_per_pair(const HilbertSpace& space, int flipped) {
  return std::pow(space.local_space.get_dimension(), space.lattice.site_count - flipped);
}

std::int64_t count_pairs_per_slice(const HilbertSpace& space, int flipped) {
  return static_cast<std::int64_t>(
      std::max(1.0, kEntriesPerSlice / count_entries_per_pair(space, flipped)));
}

// Returns whether the numbers of masks and slices are within their limits, both of which are far
// above what can be computed.
bool is_plan_within_limits(const SectorSpec& spec, int m_max) {
  const HilbertSpace& space = spec.hilbert_space;
  std::vector<SymmetryOperation> permutations;
  permutations.reserve(spec.symmetries.size());
  for (const ResolvedSymmetry& symmetry : spec.symmetries) {
    permutations.push_back({symmetry.operation.site_image});
  }
  const double class_size = SymmetryGroup(space.lattice, permutations).get_order();
  const int radix = space.local_space.get_dimension();
  double masks = 0;
  double slices = 0;
  for (int flipped = 0; flipped <= std::min(m_max, get_max_flips(spec)); ++flipped) {
    masks += binomial(space.lattice.site_count, flipped);
    if (std::pow(radix * (radix - 1), flipped) > kMaxPairs) return false;
    slices += binomial(space.lattice.site_count, flipped) / class_size *
              static_cast<double>(count_passes(space, flipped, m_max)) *
              static_cast<double>(
                  divide_up(count_pairs(radix, flipped), count_pairs_per_slice(space, flipped)));
  }
  return masks <= kMaxMasks && slices <= kMaxSlices;
}

void validate_plan_size(const SectorSpec& spec, int m_max) {
  const HilbertSpace& space = spec.hilbert_space;
  if (space.get_dimension() > kMaxAddresses) {
    throw ResourceError(fmt::format(
        "the measure expands eigenvectors to all {:.3g} product states, above its limit of 2^31: "
        "lower L, or leave the measure out with m-max = 0",
        space.get_dimension()));
  }
  int feasible_m_max = m_max;
  while (feasible_m_max > 0 && !is_plan_within_limits(spec, feasible_m_max)) --feasible_m_max;
  if (feasible_m_max < m_max) {
    throw InputError(
        fmt::format("m-max = {} requires too many operators at L = {}: use m-max = {} or "
                    "less (0 leaves the measure out)",
                    m_max, space.lattice.site_count, feasible_m_max),
        "m-max");
  }
}

// The coefficient kernel's work for a mask with `flipped` sites.
struct MaskKind {
  MaskKind(const HilbertSpace& space, int flipped, int m_max)
      : passes(count_passes(space, flipped, m_max)),
        entry_cost(estimate_coefficient_entry_cost(space, flipped, m_max)),
        outputs_per_pair(count_outputs(space.local_space.get_dimension(),
                                       space.lattice.site_count - flipped, m_max - flipped)) {}

  std::int64_t passes;
  double entry_cost;
  double outputs_per_pair;
};

// Its units are the groups of masks for the tile kernel, and then the slices of the other masks.
class SpinMeasure final : public Measure {
 public:
  SpinMeasure(const Sector& basis, int m_max) : sector_(basis, m_max) {
    const HilbertSpace& space = sector_.space;
    for (int flipped = 0; flipped <= m_max; ++flipped) kinds_.emplace_back(space, flipped, m_max);
    const MaskClasses classes(basis.get_spec(), m_max);
    std::vector<bool> tiled = choose_tiled_classes(classes);
    for (std::int32_t index = 0; index < classes.size(); ++index) {
      const std::vector<Mask>& members = classes.get_members(index);
      if (tiled[index]) continue;
      // With its low sites unflipped, a mask reads contiguous addresses.
      const Mask mask = std::ranges::max(members, {}, [](Mask x) { return std::countr_zero(x); });
      add_slices(slices_, mask, static_cast<int>(members.size()));
    }
    groups_ = cover_with_groups(classes, std::move(tiled), space.lattice.site_count);

    for (const MaskGroup& group : groups_) {
      const int unflipped = space.lattice.site_count - kPatternSites - std::popcount(group.flips);
      costs_.push_back(kPatterns * space.get_dimension() / 2 * estimate_tile_entry_cost(unflipped));
      // A CPU folds no sites, and forms only two patterns where those are enough.
      const int patterns = std::ranges::count(group.multiplicity, 0) >= 2 ? 2 : kPatterns;
      cpu_cost_ += patterns * space.get_dimension() / 2 * estimate_tile_entry_cost(0) *
                   estimate_cpu_nonzero_fraction(group, sector_);
    }
    for (const MaskSlice& slice : slices_) {
      const int flipped = std::popcount(slice.mask);
      const MaskKind& kind = kinds_[flipped];
      const double pairs =
          static_cast<double>(slice.pairs.size()) / static_cast<double>(kind.passes);
      costs_.push_back(pairs * count_entries_per_pair(space, flipped) * kind.entry_cost *
                       estimate_sz_fraction(basis.get_spec(), flipped) *
                       estimate_constraint_fraction(space));
      cpu_cost_ += costs_.back();
      nonzero_outputs_ += pairs * kind.outputs_per_pair *
                          sector_.filter.estimate_contributing_fraction(slice.mask, 0);
    }
  }

  [[nodiscard]] bool checks_sum_rule() const override { return true; }
  [[nodiscard]] const std::vector<double>& get_unit_costs() const override { return costs_; }
  [[nodiscard]] double get_cpu_fraction() const override {
    return cpu_cost_ / std::accumulate(costs_.begin(), costs_.end(), 0.0);
  }

  [[nodiscard]] Workspace estimate_workspace(ScalarType type, std::int64_t states,
                                             std::int64_t shell_size, bool gpu) const override {
    const Workspace table =
        estimate_coefficient_workspace(nonzero_outputs_, sector_, type, states, shell_size, gpu);
    if (groups_.empty()) return table;
    const Workspace tiles = estimate_tile_workspace(groups_, sector_, type, states, gpu);
    const double min_bytes = std::max(tiles.min_bytes, table.min_bytes);
    return {min_bytes, std::max({min_bytes, tiles.preferred_bytes,
                                 slices_.empty() ? 0 : table.preferred_bytes})};
  }

  [[nodiscard]] std::vector<double> evaluate(IndexRange units,
                                             const MeasureInput& input) const override {
    const ScalarType type = get_working_type(input);
    const Workspace required =
        estimate_workspace(type, get_shell_span(input.shells).size(),
                           get_max_shell_size(input.shells), input.kernels.spin->is_gpu());
    MeasureInput subtask = input;
    subtask.workspace_bytes = choose_workspace_bytes(required, input.workspace_bytes);
    const std::int64_t boundary = std::clamp(std::ssize(groups_), units.first, units.last);
    std::vector<MaskGroup> groups;
    std::vector<MaskSlice> slices;
    const std::optional<TileShape> shape = input.kernels.spin->get_tile_shape(type);
    for (std::int64_t unit = units.first; unit < units.last; ++unit) {
      if (unit >= boundary) {
        slices.push_back(slices_[unit - std::ssize(groups_)]);
      } else if (shape) {
        groups.push_back(groups_[unit]);
      } else {
        for (Mask pattern = 0; pattern < kPatterns; ++pattern) {
          add_slices(slices, groups_[unit].flips | pattern, groups_[unit].multiplicity[pattern]);
        }
      }
    }

    const auto sum_costs_before = [&](std::int64_t unit) {
      return std::accumulate(costs_.begin() + units.first, costs_.begin() + unit, 0.0);
    };
    const double tile_fraction =
        groups.empty() ? 0 : sum_costs_before(boundary) / sum_costs_before(units.last);
    subtask.progress = [&](double fraction) { input.progress(fraction * tile_fraction); };
    std::vector<double> w = measure_by_tiles(groups, sector_, shape.value_or(TileShape{}), subtask);
    subtask.progress = [&](double fraction) {
      input.progress(std::lerp(tile_fraction, 1, fraction));
    };
    std::ranges::transform(w, measure_by_coefficients(slices, nonzero_outputs_, sector_, subtask),
                           w.begin(), std::plus{});
    return w;
  }

 private:
  // Returns a mask's contribution to the cost of the groups. Near m_max, most other masks of its
  // group have too many bodies to be used. The factors come from timings on an H100.
  [[nodiscard]] double estimate_tile_cost(int flipped) const {
    const double factor = flipped + 1 >= sector_.m_max ? 1.4 : 0.6;
    return factor * estimate_tile_entry_cost(sector_.space.lattice.site_count - flipped);
  }

  // Each class takes the cheaper kernel, unless that saves less than a second kernel's set-up.
  [[nodiscard]] std::vector<bool> choose_tiled_classes(const MaskClasses& classes) const {
    constexpr double kMinSaving = 0.025;
    std::vector<bool> tiled(classes.size());
    const HilbertSpace& space = sector_.space;
    if (space.local_space.get_max_digit() > 1 || space.lattice.site_count < kMinTileSites)
      return tiled;
    double all_tiled = 0;
    double saving = 0;
    for (std::int32_t index = 0; index < classes.size(); ++index) {
      const int flipped = std::popcount(classes.get_members(index)[0]);
      const double difference = estimate_tile_cost(flipped) - kinds_[flipped].entry_cost;
      tiled[index] = difference < 0;
      all_tiled += estimate_tile_cost(flipped);
      saving += std::max(difference, 0.0);
    }
    if (saving < kMinSaving * all_tiled) tiled.assign(tiled.size(), true);
    return tiled;
  }

  // Returns roughly the fraction of a mask's pairs that conserve sz.
  static double estimate_sz_fraction(const SectorSpec& spec, int flipped) {
    if (!spec.charges[kOccupation]) return 1;
    return 1 / std::sqrt(1.0 + 2 * flipped * spec.hilbert_space.local_space.get_max_digit());
  }

  // Returns roughly the fraction of a mask's cost that remains under the constraint. Inner sites
  // are transformed in full, and expanding the vectors sets a lower bound.
  static double estimate_constraint_fraction(const HilbertSpace& space) {
    if (space.constraint == Constraint::kNone) return 1;
    return std::clamp(std::pow(std::numbers::phi / 2, space.lattice.site_count - 11), 0.15, 1.0);
  }

  void add_slices(std::vector<MaskSlice>& slices, Mask mask, int multiplicity) const {
    if (multiplicity == 0) return;
    const int flipped = std::popcount(mask);
    const std::int64_t pairs = count_pairs(sector_.space.local_space.get_dimension(), flipped);
    const std::int64_t step = count_pairs_per_slice(sector_.space, flipped);
    for (std::int64_t first = 0; first < pairs; first += step) {
      for (std::int64_t pass = 0; pass < kinds_[flipped].passes; ++pass) {
        slices.push_back({mask, multiplicity, {first, std::min(pairs, first + step)}, pass});
      }
    }
  }

  SpinSector sector_;
  std::vector<MaskKind> kinds_;  // by flipped sites
  std::vector<MaskGroup> groups_;
  std::vector<MaskSlice> slices_;
  double nonzero_outputs_ = 0;  // an estimate of the non-zero coefficients
  double cpu_cost_ = 0;
  std::vector<double> costs_;
};

}  // namespace

std::unique_ptr<Measure> plan_spin_measure(const Sector& basis, int m_max) {
  validate_plan_size(basis.get_spec(), m_max);
  return std::make_unique<SpinMeasure>(basis, m_max);
}

}  // namespace ethmeasure::spins
