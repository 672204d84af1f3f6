#pragma once

#include <memory>

#include "analysis/eth_measure/particle_kernels.hpp"
#include "analysis/eth_measure/shell_kernel.hpp"
#include "analysis/eth_measure/spin_kernels.hpp"
#include "analysis/kernel_set.hpp"
#include "analysis/statistics_kernels.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure::cuda {

class Context;

std::unique_ptr<StatisticsKernels> make_statistics_kernels(Context& context);
std::unique_ptr<Algebra> make_algebra(Context& context);
std::unique_ptr<Eigensolver> make_eigensolver(Context& context, Algebra& algebra);

std::unique_ptr<ShellKernel> make_shell_kernel(Context& context);
std::unique_ptr<ParticleKernels> make_particle_kernels(Context& context);
std::unique_ptr<SpinKernels> make_spin_kernels(Context& context);
std::unique_ptr<Lambda1Kernels> make_lambda1_kernels(Context& context);

}  // namespace ethmeasure::cuda
