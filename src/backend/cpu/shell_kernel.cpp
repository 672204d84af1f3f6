#include "analysis/eth_measure/shell_kernel.hpp"

#include <algorithm>

#include "backend/cpu/factories.hpp"
#include "backend/cpu/team.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/shell_kernel.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ethmeasure::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag>
HWY_INLINE auto load_doubles(Tag tag, const double* values) {
  return hn::LoadU(tag, values);
}
template <class Tag>
HWY_INLINE auto load_doubles(Tag tag, const float* values) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), values));
}

// Applies an event to `count` features, a multiple of the tag's lanes, and returns the squared
// deviations if it measures. Rows lie far apart, so it also prefetches the next event's.
template <class Tag, class Real>
HWY_INLINE double apply_event(Tag tag, const ShellEvent& event, const Real* row, const Real* next,
                              double* sums, std::size_t count) {
  const std::size_t lanes = hn::Lanes(tag);
  if (event.kind != ShellEvent::kMeasure) {
    const auto sign = hn::Set(tag, event.kind == ShellEvent::kEnter ? 1.0 : -1.0);
    for (std::size_t index = 0; index < count; index += lanes) {
      __builtin_prefetch(next + index);
      const auto sum =
          hn::MulAdd(sign, load_doubles(tag, row + index), hn::LoadU(tag, sums + index));
      hn::StoreU(sum, tag, sums + index);
    }
    return 0;
  }
  const auto inverse_size = hn::Set(tag, 1.0 / event.shell_size);
  auto squares = hn::Zero(tag);
  for (std::size_t index = 0; index < count; index += lanes) {
    __builtin_prefetch(next + index);
    const auto deviation =
        hn::NegMulAdd(inverse_size, hn::LoadU(tag, sums + index), load_doubles(tag, row + index));
    squares = hn::MulAdd(deviation, deviation, squares);
  }
  return hn::GetLane(hn::SumOfLanes(tag, squares));
}

template <class Real>
void walk_chunk_typed(const ShellBatch& batch, std::int64_t chunk) {
  const hn::ScalableTag<double> simd_tag;
  const hn::CappedTag<double, 1> scalar_tag;
  const auto [first, count] = batch.chunks[chunk];
  const std::size_t simd_count = count - count % hn::Lanes(simd_tag);
  const Real* rows = reinterpret_cast<const Real*>(batch.rows) + first;
  double* sums = batch.sums + first;
  for (std::int32_t index = 0; index < batch.event_count; ++index) {
    const ShellEvent event = batch.events[index];
    const Real* row = rows + event.state * batch.width;
    const Real* next =
        rows + batch.events[HWY_MIN(index + 1, batch.event_count - 1)].state * batch.width;
    const double squares = apply_event(simd_tag, event, row, next, sums, simd_count) +
                           apply_event(scalar_tag, event, row + simd_count, next + simd_count,
                                       sums + simd_count, count - simd_count);
    if (event.kind == ShellEvent::kMeasure) {
      batch.partials[chunk * batch.measure_count + event.row] = squares;
    }
  }
}

void walk_chunk(const ShellBatch& batch, std::int64_t chunk) {
  if (batch.precision == Precision::kSingle) {
    walk_chunk_typed<float>(batch, chunk);
  } else {
    walk_chunk_typed<double>(batch, chunk);
  }
}

}  // namespace
}  // namespace ethmeasure::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ethmeasure::cpu {
namespace {

HWY_EXPORT(walk_chunk);

class CpuShellKernel final : public ShellKernel {
 public:
  // A chunk's sums, its current row and its next one stay in L1.
  [[nodiscard]] std::int64_t get_chunk_width(Precision /*precision*/) const override {
    return 1024;
  }

  void walk(const ShellBatch& batch) override {
    constexpr std::int64_t kThreadedFeatures = 1 << 17;
    const bool threaded =
        batch.chunk_count > 1 && batch.width * batch.event_count > kThreadedFeatures;
#pragma omp parallel for schedule(dynamic) num_threads(threaded ? get_team_size() : 1)
    for (std::int64_t chunk = 0; chunk < batch.chunk_count; ++chunk) {
      HWY_DYNAMIC_DISPATCH(walk_chunk)(batch, chunk);
    }
    std::fill_n(batch.results, batch.measure_count * batch.segment_count, 0.0);
    for (std::int64_t segment = 0; segment < batch.segment_count; ++segment) {
      for (auto chunk = batch.first_chunk[segment]; chunk < batch.first_chunk[segment + 1];
           ++chunk) {
        for (std::int64_t row = 0; row < batch.measure_count; ++row) {
          batch.results[row * batch.segment_count + segment] +=
              batch.partials[chunk * batch.measure_count + row];
        }
      }
    }
  }
};

}  // namespace

std::unique_ptr<ShellKernel> make_shell_kernel() { return std::make_unique<CpuShellKernel>(); }

}  // namespace ethmeasure::cpu
#endif
