#include <algorithm>

#include "backend/cuda/factories.hpp"
#include "backend/cuda/spin_kernels.cuh"
#include "core/sizes.hpp"

namespace ethmeasure::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kStatesPerThread = 4;  // per load of an entry

struct StateList {
  int count;
  std::int32_t states[kMaxExpandedStates];
};

template <class Real, bool kComplex>
__global__ void expand(const ExpansionEntry* __restrict__ entries, std::int64_t entry_count,
                       const double* __restrict__ vectors, std::int64_t vector_reals,
                       const __grid_constant__ StateList list,
                       Value<Real, kComplex>* __restrict__ buffer, std::int64_t stride) {
  const std::int64_t index = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (index >= entry_count) return;
  const ExpansionEntry entry = entries[index];
#pragma unroll
  for (int i = 0; i < kStatesPerThread; ++i) {
    const int slot = blockIdx.y * kStatesPerThread + i;
    if (slot >= list.count) continue;
    const auto components =
        expand_entry<kComplex>(entry, vectors + list.states[slot] * vector_reals);
    Value<Real, kComplex> value;
#pragma unroll
    for (int c = 0; c < value.kComponents; ++c)
      value.component[c] = static_cast<Real>(components[c]);
    buffer[slot * stride + entry.address] = value;
  }
}

class CudaSpinKernels final : public SpinKernels {
 public:
  explicit CudaSpinKernels(Context& context) : context_(context) {}

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::optional<TileShape> get_tile_shape(ScalarType type) const override {
    return choose_tile_shape(context_.get_properties(), type);
  }

  void walk_tiles(const TileBatch& batch) override {
    launch_expansion(batch.expansion);
    launch_tile_walk(batch, context_);
  }

  void compute_coefficients(const CoefficientBatch& batch) override {
    launch_expansion(batch.expansion);
    launch_coefficients(batch, context_);
  }

 private:
  void launch_expansion(const Expansion& expansion) const {
    StateList list{static_cast<int>(expansion.states.size()), {}};
    std::ranges::copy(expansion.states, list.states);
    const dim3 grid(divide_up(expansion.entry_count, kThreads),
                    divide_up(list.count, kStatesPerThread));
    dispatch(expansion.type, [&]<class Real, bool kComplex>() {
      expand<Real, kComplex><<<grid, kThreads, 0, context_.get_stream()>>>(
          expansion.entries, expansion.entry_count,
          reinterpret_cast<const double*>(expansion.vectors->get_vector(0)),
          expansion.vectors->length * expansion.type.components(), list,
          reinterpret_cast<Value<Real, kComplex>*>(expansion.buffer), expansion.stride);
    });
    check_launch("expand eigenvectors");
  }

  Context& context_;
};

}  // namespace

std::unique_ptr<SpinKernels> make_spin_kernels(Context& context) {
  return std::make_unique<CudaSpinKernels>(context);
}

}  // namespace ethmeasure::cuda
