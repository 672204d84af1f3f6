#pragma once

namespace ethmeasure {

class Algebra;
class Eigensolver;
class Lambda1Kernels;
class ParticleKernels;
class ShellKernel;
class SpinKernels;
class StatisticsKernels;

// The interfaces that one back end implements. The back end owns them.
struct KernelSet {
  Algebra* algebra = nullptr;
  Eigensolver* eigensolver = nullptr;
  StatisticsKernels* statistics = nullptr;
  ShellKernel* shell = nullptr;
  SpinKernels* spin = nullptr;
  ParticleKernels* particle = nullptr;
  Lambda1Kernels* lambda1 = nullptr;
};

}  // namespace ethmeasure
