#include "analysis/lambda1/kernels.hpp"
#include "backend/cuda/context.hpp"
#include "backend/cuda/factories.hpp"
#include "backend/cuda/functor_launch.cuh"

namespace ethmeasure::cuda {
namespace {

class CudaLambda1Kernels final : public Lambda1Kernels {
 public:
  explicit CudaLambda1Kernels(cudaStream_t stream) : stream_(stream) {}

  void add(const lambda1::DotProducts& sum, double* results) override {
    launch_sum(sum, results, stream_);
  }
  void run(const lambda1::Map& map) override {
    std::visit([&](const auto& kernel) { launch_map(kernel, stream_); }, map);
  }

 private:
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<Lambda1Kernels> make_lambda1_kernels(Context& context) {
  return std::make_unique<CudaLambda1Kernels>(context.get_stream());
}

}  // namespace ethmeasure::cuda
