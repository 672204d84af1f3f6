#include "analysis/eth_measure/shell_kernel.hpp"
#include "backend/cuda/context.hpp"
#include "backend/cuda/factories.hpp"
#include "backend/cuda/warp.cuh"
#include "core/sizes.hpp"

namespace ethmeasure::cuda {
namespace {

constexpr int kWarpsPerBlock = 4;
constexpr int kThreads = kWarpsPerBlock * kWarpSize;
constexpr int kLaneBytes = 32;      // of each row
constexpr int kEventsInFlight = 8;  // whose rows are loaded before the first is used

__device__ std::int64_t get_warp_index() {
  return std::int64_t{blockIdx.x} * kWarpsPerBlock + threadIdx.x / kWarpSize;
}

// A warp walks one chunk, with the running sums in registers.
template <class Real>
__global__ void __launch_bounds__(kThreads, 4) walk_chunks(const ShellBatch batch) {
  constexpr int kColumns = kLaneBytes / sizeof(Real);
  const std::int64_t chunk = get_warp_index();
  if (chunk >= batch.chunk_count) return;
  const int lane = threadIdx.x % kWarpSize;
  const FeatureSegment extent = batch.chunks[chunk];
  const int offset_limit =
      static_cast<int>(extent.count) - lane;  // this lane's offsets stay below it
  const Real* rows = reinterpret_cast<const Real*>(batch.rows) + extent.first + lane;
  double* saved = batch.sums + extent.first + lane;

  double sums[kColumns];
#pragma unroll
  for (int c = 0; c < kColumns; ++c)
    sums[c] = c * kWarpSize < offset_limit ? saved[c * kWarpSize] : 0;

  for (int first = 0; first < batch.event_count; first += kWarpSize) {
    // Each lane decodes one event, into the factor of its row or, to measure, of the sums.
    const int count = min(batch.event_count - first, kWarpSize);
    const ShellEvent lane_event = batch.events[first + min(lane, count - 1)];
    const bool lane_measures = lane < count && lane_event.kind == ShellEvent::kMeasure;
    const unsigned measures = __ballot_sync(kFullWarpMask, lane_measures);
    double lane_factor = lane_event.kind == ShellEvent::kEnter ? 1 : -1;
    if (lane_measures) lane_factor /= lane_event.shell_size;
    double lane_squares = 0;

#pragma unroll 1
    for (int group = 0; group < count; group += kEventsInFlight) {
      Real values[kEventsInFlight][kColumns];
#pragma unroll
      for (int e = 0; e < kEventsInFlight; ++e) {
        const Real* row =
            rows + __shfl_sync(kFullWarpMask, lane_event.state, group + e) * batch.width;
#pragma unroll
        for (int c = 0; c < kColumns; ++c) {
          values[e][c] =
              group + e < count && c * kWarpSize < offset_limit ? __ldg(row + c * kWarpSize) : 0;
        }
      }
#pragma unroll
      for (int e = 0; e < kEventsInFlight; ++e) {
        const double factor = __shfl_sync(kFullWarpMask, lane_factor, group + e);
        if ((measures >> (group + e) & 1U) != 0) {
          double squares = 0;
#pragma unroll
          for (int c = 0; c < kColumns; ++c) {
            const double deviation = values[e][c] + factor * sums[c];
            squares += deviation * deviation;
          }
          squares = sum_over_warp(squares);
          if (lane == group + e) lane_squares = squares;
        } else {
#pragma unroll
          for (int c = 0; c < kColumns; ++c) sums[c] += factor * values[e][c];
        }
      }
    }
    if (lane_measures) batch.partials[lane_event.row * batch.chunk_count + chunk] = lane_squares;
  }

#pragma unroll
  for (int c = 0; c < kColumns; ++c) {
    if (c * kWarpSize < offset_limit) saved[c * kWarpSize] = sums[c];
  }
}

// A warp adds up the chunks of one result.
__global__ void __launch_bounds__(kThreads) add_chunks(const ShellBatch batch) {
  const std::int64_t result = get_warp_index();
  if (result >= batch.measure_count * batch.segment_count) return;
  const int lane = threadIdx.x % kWarpSize;
  const std::int64_t segment = result % batch.segment_count;
  const double* partials = batch.partials + result / batch.segment_count * batch.chunk_count;
  const std::int64_t last = batch.first_chunk[segment + 1];
  double sum = 0;
#pragma unroll 8
  for (std::int64_t chunk = batch.first_chunk[segment] + lane; chunk < last; chunk += kWarpSize) {
    sum += partials[chunk];
  }
  sum = sum_over_warp(sum);
  if (lane == 0) batch.results[result] = sum;
}

class CudaShellKernel final : public ShellKernel {
 public:
  explicit CudaShellKernel(Context& context) : context_(context) {}

  [[nodiscard]] std::int64_t get_chunk_width(Precision precision) const override {
    return kWarpSize * kLaneBytes / ScalarType{false, precision}.bytes();
  }

  void walk(const ShellBatch& batch) override {
    launch(batch.precision == Precision::kSingle ? walk_chunks<float> : walk_chunks<double>,
           batch.chunk_count, batch);
    launch(add_chunks, batch.measure_count * batch.segment_count, batch);
  }

 private:
  void launch(void (*kernel)(ShellBatch), std::int64_t warps, const ShellBatch& batch) {
    if (warps == 0) return;
    const int blocks = checked_size<int>(divide_up(warps, kWarpsPerBlock), "a kernel's grid");
    kernel<<<blocks, kThreads, 0, context_.get_stream()>>>(batch);
    check_launch("average over shells");
  }

  Context& context_;
};

}  // namespace

std::unique_ptr<ShellKernel> make_shell_kernel(Context& context) {
  return std::make_unique<CudaShellKernel>(context);
}

}  // namespace ethmeasure::cuda
