#pragma once

#include <optional>
#include <vector>

#include "basis/sector.hpp"
#include "operators/compiled_operator.hpp"
#include "spectrum/eigensolver.hpp"

namespace ethmeasure {

// A sector is split only if some block has at least this many states.
inline constexpr std::int64_t kMinBlockDimension = 10;

// A set of eigenstates that no probe splits further.
struct ProbedBlock {
  Eigensystem system;
  // Whether the probes showed that, rather than being inconclusive.
  bool is_irreducible = false;
  // The relative size of a perturbation that breaks a symmetry only weakly.
  std::optional<double> weak_symmetry;
};

struct ProbeResult {
  // One block, which shares the given eigensystem's vectors, if nothing was split. Otherwise their
  // levels are not yet refined.
  std::vector<ProbedBlock> blocks;
  // Whether every probe commutes with H, as in a classical model.
  bool is_classical = false;
  int subsystem_count = 0;  // SupportDecomposition::count_subsystems()
};

// Splits the eigenstates by the symmetries that the probe operators reveal. Takes the result of
// refine_levels(); `algebra` holds its vectors.
ProbeResult split_eigenstates(const Eigensystem& system, const CompiledOperator& hamiltonian,
                              const Sector& basis, Algebra& algebra, Eigensolver& host_solver);

}  // namespace ethmeasure
