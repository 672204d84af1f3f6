#include "backend/cuda/context.hpp"
#include "backend/cuda/factories.hpp"
#include "backend/particle_cells.hpp"
#include "core/sizes.hpp"

namespace ethmeasure::cuda {
namespace {

constexpr int kThreads = 128;

// Each of these kernels has `copies` threads per item. Blocks with the same items are consecutive,
// so that they find those items' data in L2.
struct WorkItem {
  std::int64_t item;
  unsigned copy;
};

__device__ WorkItem get_work_item(unsigned copies) {
  return {std::int64_t{blockIdx.x / copies} * kThreads + threadIdx.x, blockIdx.x % copies};
}

template <class Real, bool kComplex>
__global__ void __launch_bounds__(kThreads) list_kernel(const TermListing task, unsigned copies) {
  const std::int64_t cell = get_work_item(copies).item;
  if (cell < task.cells) cells::list_terms<Real, kComplex>(task, cell);
}

template <class Real, bool kComplex>
__global__ void __launch_bounds__(kThreads) pack_kernel(const VectorPacking task, unsigned packs) {
  const auto [index, pack] = get_work_item(packs);
  if (index < task.length) cells::pack_entry<Real, kComplex>(task, pack, index);
}

template <class Real, bool kComplex>
__global__ void __launch_bounds__(kThreads, 3)
    gather_kernel(const BlockGathering task, unsigned packs) {
  const auto [cell, pack] = get_work_item(packs);
  if (cell >= task.cells) return;
#pragma unroll 1
  for (int block = 0; block < task.blocks; block += kBlocksPerPass) {
    cells::gather_cell<Real, kComplex>(task, pack, block, cell);
  }
}

class CudaParticleKernels final : public ParticleKernels {
 public:
  explicit CudaParticleKernels(Context& context) : context_(context) {}

  [[nodiscard]] bool is_gpu() const override { return true; }

  void list_terms(const TermListing& task) override {
    dispatch(task.type, [&]<class Real, bool kComplex>() {
      launch(list_kernel<Real, kComplex>, task, task.cells, 1);
    });
  }

  void pack_vectors(const VectorPacking& task) override {
    dispatch(task.type, [&]<class Real, bool kComplex>() {
      launch(pack_kernel<Real, kComplex>, task, task.length,
             divide_up(task.states, kStatesPerPack));
    });
  }

  void gather_blocks(const BlockGathering& task) override {
    dispatch(task.packed.type, [&]<class Real, bool kComplex>() {
      launch(gather_kernel<Real, kComplex>, task, task.cells,
             divide_up(task.packed.states, kStatesPerPack));
    });
  }

 private:
  template <class Task>
  void launch(void (*kernel)(Task, unsigned), const Task& task, std::int64_t items,
              std::int64_t copies) {
    const int blocks = checked_size<int>(divide_up(items, kThreads) * copies, "a kernel's grid");
    kernel<<<blocks, kThreads, 0, context_.get_stream()>>>(task, static_cast<unsigned>(copies));
    check_launch("gather reduced density matrices");
  }

  Context& context_;
};

}  // namespace

std::unique_ptr<ParticleKernels> make_particle_kernels(Context& context) {
  return std::make_unique<CudaParticleKernels>(context);
}

}  // namespace ethmeasure::cuda
