#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>
#include <type_traits>

namespace ethmeasure::cuda {

// `action` completes "the GPU failed to ...". Throws ResourceError if a resource is missing,
// and std::runtime_error otherwise.
void check(cudaError_t status, std::string_view action);
[[noreturn]] void throw_gpu_error(std::string_view action, std::string_view cause,
                                  bool is_resource_error);

// Call it after every kernel launch.
inline void check_launch(std::string_view action) { check(cudaGetLastError(), action); }

// Owns a handle of a CUDA library, for example Owned<cudaStream_t, cudaStreamDestroy>.
template <auto kDestroy>
struct Destroy {
  template <class Handle>
  void operator()(Handle handle) const {
    kDestroy(handle);
  }
};
template <class Handle, auto kDestroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<kDestroy>>;

}  // namespace ethmeasure::cuda
