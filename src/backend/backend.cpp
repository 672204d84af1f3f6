#include "backend/backend.hpp"

#include "backend/backend_components.hpp"
#include "backend/no_gpu_error.hpp"

namespace ethmeasure {
namespace {

class AssembledBackend final : public Backend {
 public:
  explicit AssembledBackend(BackendComponents components) : components_(std::move(components)) {}

  [[nodiscard]] std::string get_name() const override { return components_.name; }
  [[nodiscard]] std::optional<std::int64_t> get_device_bytes() const override {
    return components_.device_bytes;
  }

  KernelSet get_kernels() override {
    return {.algebra = components_.algebra.get(),
            .eigensolver = components_.eigensolver.get(),
            .statistics = components_.statistics.get(),
            .shell = components_.shell.get(),
            .spin = components_.spin.get(),
            .particle = components_.particle.get(),
            .lambda1 = components_.lambda1.get()};
  }

 private:
  BackendComponents components_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(Device device) {
  if (device == Device::kCpu) return std::make_unique<AssembledBackend>(cpu::make_components());
#ifdef ETHMEASURE_CUDA
  return std::make_unique<AssembledBackend>(cuda::make_components());
#else
  throw NoGpuError(
      "--gpu needs a build with CUDA, and this one has none: rebuild with nvcc on the PATH, or "
      "leave out --gpu");
#endif
}

}  // namespace ethmeasure
