#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "analysis/kernel_set.hpp"
#include "ethmeasure/core/device.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// A device's eigensolver and kernels. One thread uses it at a time, and it outlives its buffers.
// The CPU's works on the calling thread's OpenMP team, so on one core within a parallel region.
class Backend {
 public:
  virtual ~Backend() = default;

  // Returns "cpu", or the GPU's name.
  [[nodiscard]] virtual std::string get_name() const = 0;
  // Returns the GPU's free memory at the start, or nothing if the back end uses the host's memory.
  [[nodiscard]] virtual std::optional<std::int64_t> get_device_bytes() const = 0;
  virtual KernelSet get_kernels() = 0;

  Algebra& get_algebra() { return *get_kernels().algebra; }
  Eigensolver& get_eigensolver() { return *get_kernels().eigensolver; }
};

// Throws ResourceError if there is no usable GPU, or the program was built without CUDA.
std::unique_ptr<Backend> make_backend(Device device);

}  // namespace ethmeasure
