#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "analysis/eth_measure/particle_kernels.hpp"
#include "analysis/eth_measure/shell_kernel.hpp"
#include "analysis/eth_measure/spin_kernels.hpp"
#include "analysis/lambda1/kernels.hpp"
#include "analysis/statistics_kernels.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// A device's implementations. Each member may use those above it, which outlive it.
struct BackendComponents {
  std::string name;
  std::optional<std::int64_t> device_bytes;
  std::shared_ptr<void> context;
  std::unique_ptr<Algebra> algebra;
  std::unique_ptr<Eigensolver> eigensolver;
  std::unique_ptr<StatisticsKernels> statistics;
  std::unique_ptr<ShellKernel> shell;
  std::unique_ptr<SpinKernels> spin;
  std::unique_ptr<ParticleKernels> particle;
  std::unique_ptr<Lambda1Kernels> lambda1;
};

namespace cpu {
BackendComponents make_components();
}
namespace cuda {
BackendComponents make_components();
}

}  // namespace ethmeasure
