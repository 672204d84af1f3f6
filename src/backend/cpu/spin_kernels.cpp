#include "backend/cpu/spin_kernels.hpp"

#include <algorithm>
#include <bit>

#include "backend/cpu/factories.hpp"

namespace ethmeasure::cpu {
namespace {

class CpuSpinKernels final : public SpinKernels {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }

  // Tiles have the smallest size that amortizes their set-up, so that most stay in the L1 cache.
  [[nodiscard]] std::optional<TileShape> get_tile_shape(ScalarType type) const override {
    if (count_vector_lanes(type) == 1) return {};
    constexpr int kMinSpanned = 5;
    return TileShape{.low_sites = std::countr_zero(static_cast<unsigned>(count_vector_lanes(type))),
                     .min_spanned = kMinSpanned,
                     .max_spanned = 32};
  }

  void walk_tiles(const TileBatch& batch) override { walk_spin_tiles(batch); }
  void compute_coefficients(const CoefficientBatch& batch) override {
    compute_spin_coefficients(batch);
  }
};

}  // namespace

std::unique_ptr<SpinKernels> make_spin_kernels() { return std::make_unique<CpuSpinKernels>(); }

}  // namespace ethmeasure::cpu
