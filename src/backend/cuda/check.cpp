#include "backend/cuda/check.hpp"

#include <fmt/format.h>

#include "ethmeasure/core/error.hpp"

namespace ethmeasure::cuda {

void throw_gpu_error(std::string_view action, std::string_view cause, bool is_resource_error) {
  const std::string message = fmt::format("the GPU failed to {}: {}", action, cause);
  if (is_resource_error) throw ResourceError(message);
  throw std::runtime_error(message);
}

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, so that a later check does not report it
  const std::string cause = cudaGetErrorString(status);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
    throw_gpu_error(
        action, cause + "; rebuild with this GPU's architecture in CMAKE_CUDA_ARCHITECTURES", true);
  }
  throw_gpu_error(action, cause,
                  status == cudaErrorMemoryAllocation || status == cudaErrorDevicesUnavailable ||
                      status == cudaErrorNotSupported);
}

}  // namespace ethmeasure::cuda
