#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "backend/cuda/check.hpp"
#include "linalg/algebra.hpp"

namespace ethmeasure::cuda {

// State common to all kernels: the first visible GPU, the one stream that orders their work, and a
// pool of the GPU's memory.
class Context {
 public:
  Context();  // throws ResourceError without a driver or a GPU
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] cudaStream_t get_stream() const { return stream_.get(); }
  [[nodiscard]] const cudaDeviceProp& get_properties() const { return properties_; }
  [[nodiscard]] std::int64_t get_initial_free_bytes() const { return initial_free_bytes_; }

  // Stream-ordered: a buffer may be freed as soon as its last use is launched.
  Buffer allocate(std::int64_t bytes);
  void synchronize() const;

 private:
  cudaDeviceProp properties_{};
  std::int64_t initial_free_bytes_ = 0;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

}  // namespace ethmeasure::cuda
