// Included once for each instruction set, as Highway requires.
#if defined(ETHMEASURE_TILE_TRANSFORM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ETHMEASURE_TILE_TRANSFORM_INL
#undef ETHMEASURE_TILE_TRANSFORM_INL
#else
#define ETHMEASURE_TILE_TRANSFORM_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "analysis/eth_measure/spin_kernels.hpp"
#include "backend/cpu/tile_prefetcher.hpp"

HWY_BEFORE_NAMESPACE();
namespace ethmeasure::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The Walsh-Hadamard transform of one mask's deviations, and their squares by bodies.
template <class Real, std::size_t kComponents>
class TileTransform {
 public:
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;
  using Shuffle = decltype(hn::IndicesFromVec(Tag(), hn::Zero(hn::RebindToSigned<Tag>())));
  static constexpr std::uint32_t kLanes = hn::MaxLanes(Tag());
  using Prefetcher = TilePrefetcher<Real, kComponents * kLanes>;

  // The squares with b bodies off the lane sites are added, times the weight, to bins[b].
  struct Squares {
    Vector* bins = nullptr;
    Real weight = 0;
  };

  // Sends lane i to lane i ^ flips.
  static HWY_INLINE Shuffle make_lane_shuffle(std::uint32_t flips) {
    return hn::IndicesFromVec(Tag(), hn::Xor(hn::Iota(IndexTag(), 0), broadcast_index(flips)));
  }

  // The same for flips of at most one site, which have cheaper instructions on AMD's AVX2 cores.
  template <std::uint32_t kFlips>
  static HWY_INLINE Vector flip_lanes(Vector v) {
    if constexpr (kFlips == 0 || kLanes == 1) return v;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kFlips == 1) return hn::Reverse2(Tag(), v);
    if constexpr (kFlips == kLanes / 2) return hn::ConcatLowerUpper(Tag(), v, v);
#endif
    return hn::TableLookupLanes(v, make_lane_shuffle(kFlips));
  }

  // For the masks that flip these of the lane sites.
  explicit TileTransform(std::uint32_t lane_flips = 0) : lane_flips_(lane_flips) {}

  // Transforms the values, destroying them, over the `stages` lowest bits of the vectors' index and
  // over the unflipped lane sites.
  HWY_INLINE void add_squares(std::span<Real> values, int stages, Squares squares,
                              Prefetcher& prefetcher) const {
    std::size_t stride = kLanes;
    while (stages > kMaxStages + 1) {
      const int pass_stages = std::min(stages - 3, kMaxStages);
      if (pass_stages == 2) run_storing_pass<2>(values, stride);
      if (pass_stages == 3) run_storing_pass<3>(values, stride);
      if (pass_stages == 4) run_storing_pass<kMaxStages>(values, stride);
      stride <<= pass_stages;
      stages -= pass_stages;
    }
    if (stages > kMaxStages) {
      run_squaring_pass<kMaxStages, 1>(values, stride, squares, prefetcher);
      ++squares.bins;
      run_squaring_pass<kMaxStages, -1>(values, stride, squares, prefetcher);
      return;
    }
    if (stages == 0) run_squaring_pass<0>(values, stride, squares, prefetcher);
    if (stages == 1) run_squaring_pass<1>(values, stride, squares, prefetcher);
    if (stages == 2) run_squaring_pass<2>(values, stride, squares, prefetcher);
    if (stages == 3) run_squaring_pass<3>(values, stride, squares, prefetcher);
    if (stages == 4) run_squaring_pass<kMaxStages>(values, stride, squares, prefetcher);
  }

  // The lanes that are a body on a lane site move up one bin, after which all lanes are alike.
  void count_lane_bodies(std::span<Vector> bins) const {
    for (std::uint32_t bit = 1; bit < kLanes; bit *= 2) {
      if ((lane_flips_ & bit) != 0) continue;
      const auto moves = select_lanes(bit);
      Vector below = hn::Zero(Tag());
      for (Vector& bin : bins) {
        const Vector current = bin;
        bin = hn::IfThenElse(moves, below, current);
        below = current;
      }
    }
  }

 private:
  using IndexTag = hn::RebindToSigned<Tag>;
  static constexpr int kMaxStages =
      HWY_TARGET <= HWY_AVX3 ? 4 : 3;  // stages that fit the registers
  // A block reads about as many different rows as it has rows of entries.
  static constexpr int kVectorsPerFetch = kPatterns * kComponents;

  static HWY_INLINE auto broadcast_index(std::uint32_t value) {
    return hn::Set(IndexTag(), static_cast<hwy::MakeSigned<Real>>(value));
  }

  static HWY_INLINE auto select_lanes(std::uint32_t bit) {
    return hn::RebindMask(Tag(), hn::TestBit(hn::Iota(IndexTag(), 0), broadcast_index(bit)));
  }

  // Over the unflipped lane sites, from this one up.
  template <std::uint32_t kBit = 1, std::size_t kCount>
  HWY_INLINE void transform_lanes(std::array<Vector, kCount>& v) const {
    if constexpr (kBit < kLanes) {
      if ((lane_flips_ & kBit) == 0) {
        const Vector sign =
            hn::IfThenElse(select_lanes(kBit), hn::Set(Tag(), -1), hn::Set(Tag(), 1));
#pragma GCC unroll 16
        for (Vector& x : v) x = hn::MulAdd(x, sign, flip_lanes<kBit>(x));
      }
      transform_lanes<2 * kBit>(v);
    }
  }

  // With a sign, it does one more stage while loading, and keeps that half of the outputs.
  template <int kStages, int kSign = 0>
  static HWY_INLINE void transform_vectors(const Real* first, std::size_t stride,
                                           std::array<Vector, 1 << kStages>& v) {
#pragma GCC unroll 16
    for (int i = 0; i < 1 << kStages; ++i) {
      v[i] = hn::Load(Tag(), first + i * stride);
      if constexpr (kSign != 0) {
        const Vector high = hn::Load(Tag(), first + (i | 1 << kStages) * stride);
        v[i] = kSign > 0 ? hn::Add(v[i], high) : hn::Sub(v[i], high);
      }
    }
#pragma GCC unroll 4
    for (int stage = 0; stage < kStages; ++stage) {
#pragma GCC unroll 16
      for (int i = 0; i < 1 << kStages; ++i) {
        if ((i >> stage) % 2 != 0) continue;
        const Vector low = v[i];
        const Vector high = v[i | 1 << stage];
        v[i] = hn::Add(low, high);
        v[i | 1 << stage] = hn::Sub(low, high);
      }
    }
  }

  template <int kStages>
  static HWY_NOINLINE void run_storing_pass(std::span<Real> values, std::size_t stride) {
    for (Real *block = values.data(), *end = block + values.size(); block < end;
         block += stride << kStages) {
      for (Real* cursor = block; cursor < block + stride; cursor += kLanes) {
        std::array<Vector, 1 << kStages> v;
        transform_vectors<kStages>(cursor, stride, v);
#pragma GCC unroll 16
        for (int i = 0; i < 1 << kStages; ++i) hn::Store(v[i], Tag(), cursor + i * stride);
      }
    }
  }

  template <int kStages, int kSign = 0>
  HWY_NOINLINE void run_squaring_pass(std::span<const Real> values, std::size_t stride,
                                      Squares squares, Prefetcher& prefetcher) const {
    const std::size_t block = stride << (kSign != 0 ? kStages + 1 : kStages);
    for (std::size_t offset = 0; offset < stride; offset += kLanes) {
      std::array<Vector, kStages + 1> local_bins;
#pragma GCC unroll 8
      for (Vector& bin : local_bins) bin = hn::Zero(Tag());
      for (std::size_t index = offset; index < values.size(); index += block) {
        std::array<Vector, 1 << kStages> v;
        transform_vectors<kStages, kSign>(values.data() + index, stride, v);
#pragma GCC unroll 4
        for (int done = 0; done < 1 << kStages; done += kVectorsPerFetch) prefetcher.fetch_row();
        transform_lanes(v);
#pragma GCC unroll 16
        for (unsigned i = 0; i < v.size(); ++i) {
          local_bins[std::popcount(i)] = hn::MulAdd(v[i], v[i], local_bins[std::popcount(i)]);
        }
      }
      Vector* bin = squares.bins + std::popcount(offset);
#pragma GCC unroll 8
      for (int bodies = 0; bodies <= kStages; ++bodies) {
        bin[bodies] = hn::MulAdd(hn::Set(Tag(), squares.weight), local_bins[bodies], bin[bodies]);
      }
    }
  }

  std::uint32_t lane_flips_;
};

}  // namespace ethmeasure::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
