// The coefficient kernel. A thread takes one pair and inner state, and runs through the outer
// states with a sum for each row; the block then transforms the inner sites in shared memory.

#include <algorithm>

#include "backend/cuda/spin_kernels.cuh"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure::cuda {
namespace {

constexpr int kThreads = kMaxInnerStates;
constexpr int kMaxRadix = kMaxTwiceSpin + 1;
constexpr int kStagedWeights = 1024;

template <class Real, bool kComplex>
struct Arguments {
  const Value<Real, kComplex>* vectors;
  std::int64_t stride;
  int states;
  int radix;
  const CoefficientBlock* blocks;
  const CoefficientTask* tasks;
  const AddressPair* pairs;
  const std::uint32_t* offsets;
  const Real* weights;
  const OutputIndex* output_indices;
  Value<Real, kComplex>* features;
  std::int64_t width;
};

template <class Real, bool kComplex, int kMaxRows>
struct Shared {
  static constexpr int kRowsPerExchange = std::min(kMaxRows, kOuterRowStep);

  Value<Real, kComplex> exchange[2][kRowsPerExchange]
                                [kThreads];  // two, so a stage needs one barrier
  Real site_transform[kMaxRadix * kMaxRadix];
  alignas(16) Real weights[kStagedWeights];  // of the current outer states
  alignas(16) std::uint32_t offsets[kStagedWeights / kRowsPerExchange];
};

// Calls add(i, entry) for kCount outer states, with all their loads in flight together.
template <int kCount, class Number, class Add>
__device__ void for_each_entry(const Number* row, const Number* column,
                               const std::uint32_t* offsets, Add add) {
  Number rows[kCount];
  Number columns[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    rows[i] = row[offsets[i]];
    columns[i] = column[offsets[i]];
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    Number entry = {};
    entry.add_product(rows[i], columns[i]);
    add(i, entry);
  }
}

// Adds the first `count` staged outer states. With kHadamard, each goes to one sum only, and the
// caller transforms the sums afterwards.
template <bool kHadamard, int kRows, class Number, class Memory>
__device__ void add_outer_states(Number (&sums)[kRows], const Number* row, const Number* column,
                                 const Memory& shared, int count) {
  constexpr int kLoadsInFlight =
      (kRows <= 12 || kHadamard ? 64 : 32) / std::max<int>(sizeof(Number), 8);
  int index = 0;
  if constexpr (kHadamard) {
#pragma unroll 1
    for (; index < count; index += kRows) {
      const auto weight = shared.weights[index * kRows];
#pragma unroll
      for (int k = 0; k < kRows; k += kLoadsInFlight) {
        for_each_entry<kLoadsInFlight>(
            row, column, shared.offsets + index + k,
            [&](int i, const Number& entry) { sums[k + i].add_scaled(weight, entry); });
      }
    }
  } else {
    const auto add = [&](int i, const Number& entry) {
#pragma unroll
      for (int k = 0; k < kRows; ++k)
        sums[k].add_scaled(shared.weights[(index + i) * kRows + k], entry);
    };
#pragma unroll 1
    for (; index + kLoadsInFlight <= count; index += kLoadsInFlight)
      for_each_entry<kLoadsInFlight>(row, column, shared.offsets + index, add);
#pragma unroll 1
    for (; index < count; ++index) for_each_entry<1>(row, column, shared.offsets + index, add);
  }
}

template <class Real, bool kComplex>
__device__ void transform_sums(Value<Real, kComplex> (&sums)[kMaxOuterRows]) {
#pragma unroll
  for (int component = 0; component < (kComplex ? 2 : 1); ++component) {
    Real v[kMaxOuterRows];
#pragma unroll
    for (int k = 0; k < kMaxOuterRows; ++k) v[k] = sums[k].component[component];
    apply_butterflies<1>(v);
    apply_butterflies<2>(v);
    apply_butterflies<4>(v);
    apply_butterflies<8>(v);
#pragma unroll
    for (int k = 0; k < kMaxOuterRows; ++k) sums[k].component[component] = v[k];
  }
}

template <int kRows, bool kHadamard = false, class Real, bool kComplex, class Memory>
__device__ void compute_rows(const Arguments<Real, kComplex>& in, const CoefficientTask& task,
                             int first_pair, Memory& shared) {
  using Number = Value<Real, kComplex>;
  constexpr int kExchangeRows = Memory::kRowsPerExchange;
  constexpr int kStaged = kStagedWeights / kRows / kMaxOuterRows * kMaxOuterRows;
  const int thread = threadIdx.x;
  const int inner = thread % task.inner_states;
  const int pair = first_pair + thread / task.inner_states;
  const bool active = thread - inner + task.inner_states <= kThreads && pair < task.pair_count;
  const AddressPair addresses = active ? in.pairs[task.first_pair + pair] : AddressPair{};
  const std::uint32_t inner_offset = in.offsets[task.first_offset + inner];
  unsigned digits = 0;  // of the inner state, each in a field of digit_bits
  const int digit_bits = 32 - __clz(in.radix - 1);
  for (int site = 0, quotient = inner; site < task.inner_sites; ++site, quotient /= in.radix) {
    digits |= static_cast<unsigned>(quotient % in.radix) << (site * digit_bits);
  }

  int buffer_index = 0;
  for (std::int64_t state = blockIdx.y; state < in.states; state += gridDim.y) {
    const Number* psi = in.vectors + state * in.stride + inner_offset;
    Number sums[kRows] = {};
    for (int first = 0; first < task.outer_states; first += kStaged) {
      const int count = min(kStaged, task.outer_states - first);
      if (state == blockIdx.y || count < task.outer_states) {
        __syncthreads();
        for (int index = thread; index < count * kRows; index += kThreads) {
          shared.weights[index] = in.weights[task.first_weight + first * kRows + index];
          if (index < count)
            shared.offsets[index] =
                in.offsets[task.first_offset + task.inner_states + first + index];
        }
        __syncthreads();
      }
      add_outer_states<kHadamard>(sums, psi + addresses.row, psi + addresses.column, shared,
                                  active ? count : 0);
    }
    if constexpr (kHadamard) transform_sums(sums);

#pragma unroll
    for (int first = 0; first < kRows; first += kExchangeRows) {
      for (int site = 0, step = 1; site < task.inner_sites;
           ++site, step *= in.radix, buffer_index ^= 1) {
        const int thread_digit = (digits >> (site * digit_bits)) & ((1 << digit_bits) - 1);
#pragma unroll
        for (int k = 0; k < kExchangeRows; ++k)
          shared.exchange[buffer_index][k][thread] = sums[first + k];
        __syncthreads();
        const Real* factors = shared.site_transform + thread_digit * in.radix;
#pragma unroll
        for (int k = 0; k < kExchangeRows; ++k)
          sums[first + k] = sums[first + k].multiply_by(factors[thread_digit]);
#pragma unroll 1
        for (int other = 1; active && other < in.radix; ++other) {
          const int digit = thread_digit + other - (thread_digit + other < in.radix ? 0 : in.radix);
#pragma unroll
          for (int k = 0; k < kExchangeRows; ++k) {
            sums[first + k].add_scaled(
                factors[digit],
                shared.exchange[buffer_index][k][thread + (digit - thread_digit) * step]);
          }
        }
      }
#pragma unroll
      for (int k = first; k < first + kExchangeRows; ++k) {
        const OutputIndex destination =
            in.output_indices[task.first_output_index + k * task.inner_states + inner];
        if (active && destination.first >= 0) {
          in.features[state * in.width + destination.first +
                      std::int64_t{pair} * destination.step] = sums[k];
        }
      }
    }
  }
}

// Tasks of one row need few registers, so they get an instance with more blocks at a time.
template <class Real, bool kComplex, int kMaxRows>
__global__ void __launch_bounds__(kThreads, kMaxRows == 1 ? 4 : 2)
    compute_coefficients(const __grid_constant__ Arguments<Real, kComplex> in) {
  __shared__ Shared<Real, kComplex, kMaxRows> shared;
  if (threadIdx.x < in.radix * in.radix)
    shared.site_transform[threadIdx.x] = in.weights[threadIdx.x];
  const CoefficientBlock block = in.blocks[blockIdx.x];
  const CoefficientTask task = in.tasks[block.task];
  if constexpr (kMaxRows == 1) {
    compute_rows<1>(in, task, block.first_pair, shared);
  } else {
    static_assert(kOuterRowStep == 4 && kMaxRows == 16);
    if (task.rows == 4) compute_rows<4>(in, task, block.first_pair, shared);
    if (task.rows == 8) compute_rows<8>(in, task, block.first_pair, shared);
    if (task.rows == 12) compute_rows<12>(in, task, block.first_pair, shared);
    if (task.rows == 16 && !task.hadamard) compute_rows<16>(in, task, block.first_pair, shared);
    if (task.hadamard) compute_rows<16, true>(in, task, block.first_pair, shared);
  }
}

}  // namespace

void launch_coefficients(const CoefficientBatch& batch, const Context& context) {
  // Blocks go state by state, so that few vectors share the L2 cache. Where they are many and have
  // an output for most threads, they are short, and take several states to amortize their set-up.
  constexpr int kStatesPerShortBlock = 16;
  const auto states = static_cast<int>(batch.expansion.states.size());
  const std::int64_t one_row_blocks = batch.block_count - batch.many_row_blocks;
  const bool short_blocks = one_row_blocks > kThreads && one_row_blocks > batch.many_row_blocks &&
                            batch.width > one_row_blocks * kThreads / 2;
  dispatch(batch.expansion.type, [&]<class Real, bool kComplex>() {
    using Number = Value<Real, kComplex>;
    const auto launch = [&](auto kernel, std::int64_t first, std::int64_t count, int grid_states) {
      if (count == 0) return;
      kernel<<<dim3(count, grid_states), kThreads, 0, context.get_stream()>>>(
          {reinterpret_cast<const Number*>(batch.expansion.buffer), batch.expansion.stride, states,
           batch.radix, batch.blocks + first, batch.tasks, batch.pairs, batch.offsets,
           reinterpret_cast<const Real*>(batch.weights), batch.output_indices,
           reinterpret_cast<Number*>(batch.features), batch.width});
      check_launch("compute operator coefficients");
    };
    launch(compute_coefficients<Real, kComplex, kMaxOuterRows>, 0, batch.many_row_blocks, states);
    launch(compute_coefficients<Real, kComplex, 1>, batch.many_row_blocks, one_row_blocks,
           short_blocks ? std::max(1, states / kStatesPerShortBlock) : states);
  });
}

}  // namespace ethmeasure::cuda
