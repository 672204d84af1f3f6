#pragma once

#include <memory>

#include "analysis/eth_measure/particle_kernels.hpp"
#include "analysis/eth_measure/shell_kernel.hpp"
#include "analysis/eth_measure/spin_kernels.hpp"
#include "analysis/kernel_set.hpp"
#include "analysis/statistics_kernels.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure::cpu {

std::unique_ptr<StatisticsKernels> make_statistics_kernels();
std::unique_ptr<Algebra> make_algebra();

// The largest dimension for which LAPACK's divide and conquer (syevd, heevd) can state its
// workspace in 32 bits. Larger matrices go to syevr and heevr.
inline constexpr std::int64_t kDivideAndConquerLimit = 32766;
std::unique_ptr<Eigensolver> make_eigensolver(
    Algebra& algebra, std::int64_t divide_and_conquer_limit = kDivideAndConquerLimit);

std::unique_ptr<ShellKernel> make_shell_kernel();
std::unique_ptr<ParticleKernels> make_particle_kernels();
std::unique_ptr<SpinKernels> make_spin_kernels();
std::unique_ptr<Lambda1Kernels> make_lambda1_kernels();

}  // namespace ethmeasure::cpu
