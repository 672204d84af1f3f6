// The coefficient kernel. A vector's lanes are consecutive eigenstates, so that nothing moves
// between lanes whatever the spin or the mask.

#include <algorithm>
#include <array>

#include "backend/cpu/spin_kernels.hpp"
#include "backend/cpu/team.hpp"
#include "core/sizes.hpp"
#include "ethmeasure/core/run_spec.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/spin_coefficients.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ethmeasure::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real, bool kComplex>
class CoefficientWorker {
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;

 public:
  static constexpr std::int64_t kLanes = hn::MaxLanes(Tag());
  static constexpr std::int64_t kComponents = kComplex ? 2 : 1;
  static constexpr std::int64_t kValue = kComponents * kLanes;  // reals for one address

  explicit CoefficientWorker(const CoefficientBatch& batch)
      : batch_(batch), weights_(reinterpret_cast<const Real*>(batch.weights)) {}

  static Real* get_group_buffer(const Expansion& expansion, std::int64_t group) {
    return reinterpret_cast<Real*>(expansion.buffer) + group * expansion.stride * kValue;
  }

  void compute_block(const CoefficientBlock& block, std::int64_t group) {
    const CoefficientTask& task = batch_.tasks[block.task];
    const Real* psi = get_group_buffer(batch_.expansion, group);
    const int last =
        std::min(task.pair_count, block.first_pair + kMaxInnerStates / task.inner_states);
    for (int pair = block.first_pair; pair < last; ++pair) {
      const AddressPair addresses = batch_.pairs[task.first_pair + pair];
      const Real* row = psi + addresses.row * kValue;
      const Real* column = psi + addresses.column * kValue;
      std::fill_n(sums_.get(), task.rows * task.inner_states * kValue, 0);
      int outer = 0;
      for (; outer + 4 <= task.outer_states; outer += 4)
        add_outer_states<4>(task, row, column, outer);
      for (; outer < task.outer_states; ++outer) add_outer_states<1>(task, row, column, outer);
      transform_inner(task);
      store_features(task, pair, group);
    }
  }

 private:
  template <int kCount>
  HWY_INLINE void add_outer_states(const CoefficientTask& task, const Real* row, const Real* column,
                                   int first) {
    const std::uint32_t* inner_offsets = batch_.offsets + task.first_offset;
    const std::uint32_t* outer_offsets = inner_offsets + task.inner_states + first;
    const Real* weights = weights_ + task.first_weight + std::int64_t{first} * task.rows;
    const int rows = task.rows;
    const int inner_states = task.inner_states;
    for (int inner = 0; inner < inner_states; ++inner) {
      std::array<std::array<Vector, kComponents>, kCount> entries;
#pragma GCC unroll 4
      for (int i = 0; i < kCount; ++i) {
        const std::int64_t offset = (inner_offsets[inner] + outer_offsets[i]) * kValue;
        const Vector row_re = hn::Load(Tag(), row + offset);
        const Vector column_re = hn::Load(Tag(), column + offset);
        entries[i][0] = hn::Mul(row_re, column_re);
        if constexpr (kComplex) {
          const Vector row_im = hn::Load(Tag(), row + offset + kLanes);
          const Vector column_im = hn::Load(Tag(), column + offset + kLanes);
          entries[i][0] = hn::MulAdd(row_im, column_im, entries[i][0]);
          entries[i][1] = hn::NegMulAdd(row_re, column_im, hn::Mul(row_im, column_re));
        }
      }
      for (int k = 0; k < rows; ++k) {
#pragma GCC unroll 2
        for (int component = 0; component < kComponents; ++component) {
          Real* accumulator =
              sums_.get() + (k * inner_states + inner) * kValue + component * kLanes;
          Vector sum = hn::Load(Tag(), accumulator);
#pragma GCC unroll 4
          for (int i = 0; i < kCount; ++i) {
            sum = hn::MulAdd(hn::Set(Tag(), weights[i * rows + k]), entries[i][component], sum);
          }
          hn::Store(sum, Tag(), accumulator);
        }
      }
    }
  }

  // kRadix is 0 for the spins too rare to get unrolled loops.
  template <int kRadix>
  HWY_INLINE void transform_stages(const CoefficientTask& task) {
    const int radix = kRadix > 0 ? kRadix : batch_.radix;
    Real* const end = sums_.get() + task.rows * task.inner_states * kValue;
    for (std::int64_t stride = kValue; stride < task.inner_states * kValue; stride *= radix) {
      for (Real* block = sums_.get(); block < end; block += stride * radix) {
        for (Real* cursor = block; cursor < block + stride; cursor += kLanes) {
          std::array<Vector, kMaxTwiceSpin + 1> v;
          for (int digit = 0; digit < radix; ++digit)
            v[digit] = hn::Load(Tag(), cursor + digit * stride);
          for (int out = 0; out < radix; ++out) {
            Vector sum = hn::Zero(Tag());
            for (int digit = 0; digit < radix; ++digit) {
              sum = hn::MulAdd(hn::Set(Tag(), weights_[out * radix + digit]), v[digit], sum);
            }
            hn::Store(sum, Tag(), cursor + out * stride);
          }
        }
      }
    }
  }

  void transform_inner(const CoefficientTask& task) {
    if (batch_.radix == 2) return transform_stages<2>(task);
    if (batch_.radix == 3) return transform_stages<3>(task);
    transform_stages<0>(task);
  }

  void store_features(const CoefficientTask& task, int pair, std::int64_t group) {
    const std::int64_t lanes =
        std::min(kLanes, std::ssize(batch_.expansion.states) - group * kLanes);
    const std::int64_t row_reals = batch_.width * kComponents;
    Real* features = reinterpret_cast<Real*>(batch_.features) + group * kLanes * row_reals;
    for (int output = 0; output < task.rows * task.inner_states; ++output) {
      const OutputIndex destination = batch_.output_indices[task.first_output_index + output];
      if (destination.first < 0) continue;
      Real* target =
          features + (destination.first + std::int64_t{pair} * destination.step) * kComponents;
      const Real* value = sums_.get() + output * kValue;
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        for (int component = 0; component < kComponents; ++component) {
          target[lane * row_reals + component] = value[component * kLanes + lane];
        }
      }
    }
  }

  const CoefficientBatch& batch_;
  const Real* weights_;
  hwy::AlignedFreeUniquePtr<Real[]> sums_ =
      hwy::AllocateAligned<Real>(kValue * kMaxOuterRows * kMaxInnerStates);
};

template <class Real, bool kComplex>
void compute_typed(const CoefficientBatch& batch) {
  using Worker = CoefficientWorker<Real, kComplex>;
  constexpr std::int64_t kEntriesPerChunk = 128;  // the lanes of these are written while in cache
  const Expansion& expansion = batch.expansion;
  const std::int64_t states = std::ssize(expansion.states);
  const std::int64_t groups = divide_up(states, Worker::kLanes);
#pragma omp parallel num_threads(get_team_size())
  {
    Worker worker(batch);
    for (std::int64_t group = 0; group < groups; ++group) {
#pragma omp for
      for (std::int64_t first = 0; first < expansion.entry_count; first += kEntriesPerChunk) {
        const std::span entries(expansion.entries + first,
                                std::min(kEntriesPerChunk, expansion.entry_count - first));
        for (std::int64_t slot = group * Worker::kLanes;
             slot < std::min(states, (group + 1) * Worker::kLanes); ++slot) {
          Real* psi = Worker::get_group_buffer(expansion, group) + slot % Worker::kLanes;
          expand_state<Real, kComplex>(
              expansion, slot, entries, Worker::kLanes,
              [&](std::int64_t offset) { return psi + offset * Worker::kValue; });
        }
      }
#pragma omp for schedule(dynamic) nowait
      for (std::int64_t block = 0; block < batch.block_count; ++block) {
        worker.compute_block(batch.blocks[block], group);
      }
    }
  }
}

}  // namespace

void compute_coefficients(const CoefficientBatch& batch) {
  dispatch(batch.expansion.type,
           [&]<class Real, bool kComplex> { compute_typed<Real, kComplex>(batch); });
}

}  // namespace ethmeasure::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ethmeasure::cpu {

HWY_EXPORT(compute_coefficients);

void compute_spin_coefficients(const CoefficientBatch& batch) {
  HWY_DYNAMIC_DISPATCH(compute_coefficients)(batch);
}

}  // namespace ethmeasure::cpu
#endif
