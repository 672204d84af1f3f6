#include "analysis/statistics_kernels.hpp"
#include "backend/cuda/context.hpp"
#include "backend/cuda/factories.hpp"
#include "backend/cuda/functor_launch.cuh"

namespace ethmeasure::cuda {
namespace {

class CudaStatisticsKernels final : public StatisticsKernels {
 public:
  explicit CudaStatisticsKernels(cudaStream_t stream) : stream_(stream) {}

  void add(const StatisticsSum& sum, double* results) override {
    std::visit([&](const auto& kernel) { launch_sum(kernel, results, stream_); }, sum);
  }
  void run(const StatisticsMap& map) override {
    std::visit([&](const auto& kernel) { launch_map(kernel, stream_); }, map);
  }

 private:
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<StatisticsKernels> make_statistics_kernels(Context& context) {
  return std::make_unique<CudaStatisticsKernels>(context.get_stream());
}

}  // namespace ethmeasure::cuda
