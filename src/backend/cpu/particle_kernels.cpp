#include <algorithm>

#include "backend/cpu/factories.hpp"
#include "backend/cpu/team.hpp"
#include "backend/particle_cells.hpp"
#include "core/sizes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/particle_kernels.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ethmeasure::cpu::HWY_NAMESPACE {
namespace {

// The task is a copy, so that the compiler knows that no store changes it.
template <class Real, bool kComplex>
void gather_range_typed(const BlockGathering task, std::int64_t pack, IndexRange range) {
  for (int block = 0; block < task.blocks; block += kBlocksPerPass) {
    for (std::int64_t cell = range.first; cell < range.last; ++cell) {
      cells::gather_cell<Real, kComplex>(task, pack, block, cell);
    }
  }
}

void gather_range(const BlockGathering& task, std::int64_t pack, IndexRange range) {
  dispatch(task.packed.type, [&]<class Real, bool kComplex>() {
    gather_range_typed<Real, kComplex>(task, pack, range);
  });
}

}  // namespace
}  // namespace ethmeasure::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ethmeasure::cpu {
namespace {

HWY_EXPORT(gather_range);

int choose_thread_count(std::int64_t terms) { return terms > 8192 ? get_team_size() : 1; }

class CpuParticleKernels final : public ParticleKernels {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }

  void list_terms(const TermListing& listing) override {
    dispatch(listing.type, [&]<class Real, bool kComplex>() {
#pragma omp parallel for num_threads(choose_thread_count(listing.cells* listing.tables.shifts))
      for (std::int64_t cell = 0; cell < listing.cells; ++cell) {
        cells::list_terms<Real, kComplex>(listing, cell);
      }
    });
  }

  void pack_vectors(const VectorPacking& packing) override {
    const std::int64_t packs = divide_up(packing.states, kStatesPerPack);
    dispatch(packing.type, [&]<class Real, bool kComplex>() {
#pragma omp parallel for collapse(2) num_threads(choose_thread_count(packs* packing.length))
      for (std::int64_t pack = 0; pack < packs; ++pack) {
        for (std::int64_t index = 0; index < packing.length; ++index) {
          cells::pack_entry<Real, kComplex>(packing, pack, index);
        }
      }
    });
  }

  void gather_blocks(const BlockGathering& task) override {
    constexpr std::int64_t kCellsPerRange = 256;  // their terms stay cached from pack to pack
    const std::int64_t packs = divide_up(task.packed.states, kStatesPerPack);
#pragma omp parallel for collapse(2) \
    num_threads(choose_thread_count(packs* task.cells* task.shifts))
    for (std::int64_t first = 0; first < task.cells; first += kCellsPerRange) {
      for (std::int64_t pack = 0; pack < packs; ++pack) {
        const IndexRange range{first, std::min(first + kCellsPerRange, task.cells)};
        HWY_DYNAMIC_DISPATCH(gather_range)(task, pack, range);
      }
    }
  }
};

}  // namespace

std::unique_ptr<ParticleKernels> make_particle_kernels() {
  return std::make_unique<CpuParticleKernels>();
}

}  // namespace ethmeasure::cpu
#endif
