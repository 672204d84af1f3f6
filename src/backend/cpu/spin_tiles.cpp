// The tile kernel. A vector's lanes are consecutive addresses, and an expanded eigenvector is
// stored a vector of real parts, then a vector of imaginary parts, and so on.

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "backend/cpu/spin_kernels.hpp"
#include "backend/cpu/team.hpp"
#include "backend/cpu/tile_steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/spin_tiles.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

#include "backend/cpu/tile_transform-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ethmeasure::cpu::HWY_NAMESPACE {
namespace {

constexpr int kMaxBodies = 32;

template <class Real, bool kComplex>
class TileWalker {
 public:
  static constexpr std::size_t kComponents = kComplex ? 2 : 1;
  using Transform = TileTransform<Real, kComponents>;
  static constexpr std::uint32_t kLanes = Transform::kLanes;

  explicit TileWalker(const TileBatch& batch) : batch_(batch) {
    for (std::uint32_t flips = 0; flips < kLanes; ++flips) transforms_[flips] = Transform(flips);
  }

  // Writes the tiles' sums for the i-th measurement to w[i * m_max ...]. All tiles finish a step
  // before the next begins, so that the values that several of them read are still cached.
  void walk(std::span<const Tile> tiles, const std::vector<TileStep>& steps, double* w) {
    views_.resize(tiles.size());
    for (std::size_t index = 0; index < tiles.size(); ++index)
      initialize_view(views_[index], tiles[index]);
    list_rows_read();
    for (std::size_t step_index = 0; step_index < steps.size(); ++step_index) {
      const TileStep& step = steps[step_index];
      const TileStep& next = steps[std::min(step_index + 1, steps.size() - 1)];
      const States psi = locate_states(step);
      Prefetcher prefetcher(rows_read_, locate_states(next), next.get_state_count());
      for (const View& view : views_) {
        if (view.patterns > 2) {
          apply_step<kPatterns>(view, step, psi);
        } else {
          apply_step<2>(view, step, psi);
        }
        if (step.measured != nullptr) add_squares(view, prefetcher);
      }
      if (step.measured == nullptr) continue;
      flush_bins(step.measured->shell_size, w);
      w += batch_.m_max;
    }
  }

 private:
  using Tag = typename Transform::Tag;
  using Vector = typename Transform::Vector;
  using Shuffle = typename Transform::Shuffle;
  using Prefetcher = typename Transform::Prefetcher;
  using States = typename Prefetcher::States;

  static constexpr std::size_t kValue = kComponents * kLanes;  // reals for one vector of addresses
  static constexpr std::size_t kPadding = 5 * kLanes;  // keeps the patterns in different sets

  struct Pattern {
    std::uint32_t flips = 0;
    int stages = 0;  // between vectors
    Real weight = 0;
  };
  struct View {
    std::vector<std::uint32_t> rows;  // where each vector starts in an expanded eigenvector
    std::array<Pattern, kPatterns> pattern;
    int patterns = 0;  // all four, or the one or two that have a weight
    Real* sums = nullptr;
  };

  // Returns the XOR mask that maps a row's offset to its column's.
  static std::uint32_t get_vector_flips(const Pattern& pattern) {
    return (pattern.flips & ~(kLanes - 1)) * kComponents;
  }

  // The unflipped sites vary fastest, then site 1 if the lanes leave it out, then the rest.
  void initialize_view(View& view, const Tile& tile) {
    const std::uint32_t sites = (tile.spanned | (kPatterns - 1)) & ~(kLanes - 1);
    view.rows.assign(1, tile.row * kComponents);
    for (std::uint32_t set :
         {sites & tile.spanned & ~tile.flips, sites & (tile.flips | ~tile.spanned)}) {
      for (; set != 0; set &= set - 1) {
        for (std::size_t index = 0, count = view.rows.size(); index < count; ++index) {
          view.rows.push_back(view.rows[index] + (set & -set) * kComponents);
        }
      }
    }
    view.pattern.fill({tile.flips});
    view.patterns = 0;
    const bool skips_patterns = std::ranges::count(tile.weight, 0.0) >= 2;
    for (std::uint32_t pattern = 0; pattern < kPatterns; ++pattern) {
      if (skips_patterns && tile.weight[pattern] == 0) continue;
      const std::uint32_t flips = tile.flips | pattern;
      view.pattern[view.patterns++] = {flips, std::popcount(sites & ~flips),
                                       static_cast<Real>(tile.weight[pattern])};
    }
    view.sums = reinterpret_cast<Real*>(batch_.sums) + tile.first_sum * kComponents;
    if (const std::size_t reals = kPatterns * (view.rows.size() * kValue + kPadding);
        reals > deviations_size_) {
      deviations_ = hwy::AllocateAligned<Real>(reals);
      deviations_size_ = reals;
    }
  }

  // Lists each row once, in the order of first use.
  void list_rows_read() {
    rows_read_.clear();
    listed_.resize(batch_.expansion.stride / kLanes);
    for (const View& view : views_) {
      for (const std::uint32_t row : view.rows) {
        for (const std::uint32_t start : {row, row ^ get_vector_flips(view.pattern[0])}) {
          if (std::exchange(listed_[start / kValue], 1) == 0) rows_read_.push_back(start);
        }
      }
    }
    for (const std::uint32_t start : rows_read_) listed_[start / kValue] = 0;
  }

  [[nodiscard]] States locate_states(const TileStep& step) const {
    States states{};
    for (int index = 0; index < step.get_state_count(); ++index) {
      states[index] = reinterpret_cast<const Real*>(batch_.expansion.buffer) +
                      step.states[index] * batch_.expansion.stride * kComponents;
    }
    return states;
  }

  using Value = std::array<Vector, kComponents>;
  template <int kCount>
  using Sums = std::array<Value, kCount>;

  // Two columns make two patterns. The other two take the row with site 0 flipped, which only
  // reorders the lanes along a flipped site. With four lanes or more, the columns are one load.
  struct Columns {
    std::array<std::uint32_t, 2> vector_flips{};
    std::array<Shuffle, 2> shuffles;
  };

  static HWY_INLINE Value load(const Real* start) {
    Value value;
    for (std::size_t component = 0; component < kComponents; ++component) {
      value[component] = hn::Load(Tag(), start + component * kLanes);
    }
    return value;
  }

  static HWY_INLINE Value shuffle_value(const Value& value, Shuffle shuffle) {
    Value result;
    for (std::size_t component = 0; component < kComponents; ++component) {
      result[component] = hn::TableLookupLanes(value[component], shuffle);
    }
    return result;
  }

  template <std::uint32_t kFlips>
  static HWY_INLINE Value flip_value(Value value) {
    for (Vector& component : value) component = Transform::template flip_lanes<kFlips>(component);
    return value;
  }

  // Where the lanes span only pattern sites and all patterns are there, the shuffles are known.
  template <int kCount>
  static HWY_INLINE Value load_column(const Real* psi, std::uint32_t row, const Columns& columns,
                                      int column_index) {
    const Value value =
        load(psi + (row ^ columns.vector_flips[kLanes < kPatterns ? column_index : 0]));
    if constexpr (kLanes <= kPatterns && kCount == kPatterns) {
      return column_index == 0 ? value : flip_value<2 % kLanes>(value);
    }
    return shuffle_value(value, columns.shuffles[column_index]);
  }

  // For each pattern, sum += or -= value * conj(column).
  template <bool kAdd, int kCount>
  static HWY_INLINE void multiply(const Value& value, const Real* psi, std::uint32_t row,
                                  const Columns& columns, Sums<kCount>& sums) {
    const auto add = [](Vector a, Vector b, Vector sum, bool positive) HWY_ATTR {
      return positive ? hn::MulAdd(a, b, sum) : hn::NegMulAdd(a, b, sum);
    };
    const Value flipped_value = flip_value<1>(value);
#pragma GCC unroll 4
    for (int index = 0; index < kCount; ++index) {
      const Value& left = index % (kCount / 2) == 0 ? value : flipped_value;
      const Value right = load_column<kCount>(psi, row, columns, index / (kCount / 2));
      Value& sum = sums[index];
      sum[0] = add(left[0], right[0], sum[0], kAdd);
      if constexpr (kComplex) {
        sum[0] = add(left[1], right[1], sum[0], kAdd);
        sum[1] = add(left[0], right[1], add(left[1], right[0], sum[1], kAdd), !kAdd);
      }
    }
  }

  // Updates the running sums and, if the step measures, writes the deviations times -shell_size.
  template <int kCount>
  HWY_NOINLINE void apply_step(const View& view, const TileStep& step, const States psi) {
    Columns columns;
    for (int index = 0; index < 2; ++index) {
      const Pattern& pattern = view.pattern[index * kCount / 2];
      columns.vector_flips[index] = get_vector_flips(pattern);
      columns.shuffles[index] = Transform::make_lane_shuffle(pattern.flips % kLanes);
    }
    const bool measures = step.measured != nullptr;
    const Vector size = hn::Set(Tag(), measures ? static_cast<Real>(step.measured->shell_size) : 0);
    const int entering = step.entering;
    const int updates = step.updates;
    const std::size_t plane = view.rows.size() * kLanes;
    Real* saved = view.sums;
    Real* deviation = deviations_.get();
    for (const std::uint32_t row : view.rows) {
      Sums<kCount> sums;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kCount * kComponents; ++i) {
        sums[i / kComponents][i % kComponents] = hn::Load(Tag(), saved + i * kLanes);
      }
#pragma GCC unroll 1
      for (int index = 0; index < entering; ++index) {
        multiply<true, kCount>(load(psi[index] + row), psi[index], row, columns, sums);
      }
#pragma GCC unroll 1
      for (int index = entering; index < updates; ++index) {
        multiply<false, kCount>(load(psi[index] + row), psi[index], row, columns, sums);
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kCount * kComponents; ++i) {
        hn::Store(sums[i / kComponents][i % kComponents], Tag(), saved + i * kLanes);
      }
      saved += kCount * kValue;
      if (!measures) continue;
      Value measured_value = load(psi[updates] + row);
      for (Vector& component : measured_value) component = hn::Mul(component, size);
      multiply<false, kCount>(measured_value, psi[updates], row, columns, sums);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kCount * kComponents; ++i) {
        hn::Store(sums[i / kComponents][i % kComponents], Tag(),
                  deviation + i * plane + i / kComponents * kPadding);
      }
      deviation += kLanes;
    }
  }

  void add_squares(const View& view, Prefetcher& prefetcher) {
    const std::size_t reals = view.rows.size() * kValue;
    for (int index = 0; index < view.patterns; ++index) {
      const Pattern& pattern = view.pattern[index];
      if (pattern.weight == 0) continue;
      const std::uint32_t lane_flips = pattern.flips % kLanes;
      transforms_[lane_flips].add_squares(
          {deviations_.get() + index * (reals + kPadding), reals}, pattern.stages,
          {&bins_[lane_flips][std::popcount(pattern.flips)], pattern.weight}, prefetcher);
    }
  }

  // The bins above m_max are never read.
  void flush_bins(double shell_size, double* w) {
    for (std::uint32_t flips = 0; flips < kLanes; ++flips) {
      transforms_[flips].count_lane_bodies(std::span(bins_[flips]).first(batch_.m_max + 1));
      bins_[flips][0] = hn::Zero(Tag());
    }
    for (int m = 1; m <= batch_.m_max; ++m) {
      Vector sum = hn::Zero(Tag());
      for (auto& bins : bins_) {
        sum = hn::Add(sum, bins[m]);
        bins[m] = hn::Zero(Tag());
      }
      w[m - 1] = hn::GetLane(hn::SumOfLanes(Tag(), sum)) / (shell_size * shell_size);
    }
  }

  std::array<Transform, kLanes> transforms_;  // these two by the flips of the lane sites
  std::array<std::array<Vector, kMaxBodies + 1>, kLanes> bins_{};
  const TileBatch& batch_;
  std::vector<View> views_;
  std::vector<std::uint32_t> rows_read_;
  std::vector<std::uint8_t> listed_;
  hwy::AlignedFreeUniquePtr<Real[]> deviations_;  // by pattern: real parts, then imaginary parts
  std::size_t deviations_size_ = 0;
};

template <class Real, bool kComplex>
void walk_typed(const TileBatch& batch) {
  using Walker = TileWalker<Real, kComplex>;
  const Expansion& expansion = batch.expansion;
  const std::vector<TileStep> steps = merge_into_steps(batch.events);
  std::vector<std::int32_t> rows;
  for (const TileStep& step : steps) {
    if (step.measured != nullptr) rows.push_back(step.measured->row);
  }
  // Consecutive tiles are grouped in blocks whose running sums fit the L2 cache.
  constexpr std::int64_t kBlockBytes = std::int64_t{256} * 1024;
  std::vector<std::span<const Tile>> blocks;
  for (const Tile& tile : std::span(batch.tiles, batch.tile_count)) {
    const bool fits_block =
        !blocks.empty() &&
        (tile.first_sum - blocks.back()[0].first_sum) * expansion.type.bytes() < kBlockBytes;
    if (!fits_block) blocks.emplace_back(&tile, 0);
    blocks.back() = {blocks.back().data(), &tile + 1};
  }
  const std::int64_t per_block = std::ssize(rows) * batch.m_max;
  std::vector<double> partials(blocks.size() * per_block);
#pragma omp parallel num_threads(get_team_size())
  {
#pragma omp for
    for (std::int64_t slot = 0; slot < std::ssize(expansion.states); ++slot) {
      Real* psi =
          reinterpret_cast<Real*>(expansion.buffer) + slot * expansion.stride * Walker::kComponents;
      expand_state<Real, kComplex>(
          expansion, slot, std::span(expansion.entries, expansion.entry_count), Walker::kLanes,
          [&](std::size_t address) {
            return psi + address +
                   (Walker::kComponents - 1) * (address & ~std::size_t{Walker::kLanes - 1});
          });
    }
    Walker walker(batch);
#pragma omp for schedule(dynamic)
    for (std::int64_t block = 0; block < std::ssize(blocks); ++block) {
      walker.walk(blocks[block], steps, partials.data() + block * per_block);
    }
#pragma omp for
    for (std::int64_t index = 0; index < std::ssize(rows); ++index) {
      double* w = batch.results + std::int64_t{rows[index]} * batch.m_max;
      for (std::int64_t block = 0; block < std::ssize(blocks); ++block) {
        const double* partial = partials.data() + block * per_block + index * batch.m_max;
        for (int m = 0; m < batch.m_max; ++m) w[m] += partial[m];
      }
    }
  }
}

}  // namespace

void walk_tiles(const TileBatch& batch) {
  dispatch(batch.expansion.type,
           [&]<class Real, bool kComplex> { walk_typed<Real, kComplex>(batch); });
}

int count_double_lanes() { return static_cast<int>(hn::MaxLanes(hn::ScalableTag<double>())); }
int count_float_lanes() { return static_cast<int>(hn::MaxLanes(hn::ScalableTag<float>())); }

}  // namespace ethmeasure::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ethmeasure::cpu {

HWY_EXPORT(walk_tiles);
HWY_EXPORT(count_double_lanes);
HWY_EXPORT(count_float_lanes);

void walk_spin_tiles(const TileBatch& batch) { HWY_DYNAMIC_DISPATCH(walk_tiles)(batch); }

int count_vector_lanes(ScalarType type) {
  return type.precision == Precision::kSingle ? HWY_DYNAMIC_DISPATCH(count_float_lanes)()
                                              : HWY_DYNAMIC_DISPATCH(count_double_lanes)();
}

}  // namespace ethmeasure::cpu
#endif
