#pragma once

#include "operators/compiled_operator.hpp"
#include "scheduling/sector_cache.hpp"
#include "spectrum/blocks/block_selection.hpp"

namespace ethmeasure {

// The part of a sector's matrix that a task diagonalizes.
struct SolvedSize {
  std::int64_t component_count = 1;
  std::int64_t dimension = 0;  // of the largest component
  // The sums over the diagonalized components of the square and cube of the ratio of their
  // dimension to that one.
  double square_sum = 1;
  double cube_sum = 1;
};

// Takes small sectors to be whole, which saves building their matrices.
SolvedSize estimate_solved_size(const CompiledOperator& hamiltonian, const SectorChoice& choice,
                                const std::shared_ptr<const Sector>& basis,
                                BlockSelection selection);

// What one task takes, as far as that is known before its spectrum is. Times are in the flops that
// DGEMM would do meanwhile on a CPU, so they depend on the job alone.
struct RunCost {
  double dimension = 0;  // of the matrix, or of its largest component
  bool complex = false;
  double product_state_count = 0;

  double build_flops = 0;  // the matrix, the self-checks and the output
  double solve_flops = 0;
  double split_flops = 0;   // of the stages with work plans
  double cpu_fraction = 1;  // of those
  StageCost unsplit;        // the total time, and the peak memory, of the other stages

  double sparse_bytes = 0;
  double retained_bytes = 0;  // the eigenvectors of further components
  double record_bytes = 0;
  Workspace workspace;  // of the stages with work plans, on the job's device

  [[nodiscard]] double get_vector_bytes() const {
    return dimension * dimension * (complex ? 16 : 8);
  }
  // Returns what each shard of a split run repeats.
  [[nodiscard]] double get_setup_flops() const { return build_flops + solve_flops; }
  [[nodiscard]] double get_flops() const { return get_setup_flops() + unsplit.flops + split_flops; }
};

// Throws ResourceError if a stage cannot run at this size.
RunCost estimate_run_cost(const RunSpec& spec, const CompiledOperator& hamiltonian,
                          const SectorChoice& sector, const SolvedSize& solved,
                          const SectorContext& context, bool gpu);

// Returns the workspace that `cost` would have with another spec and its context.
Workspace estimate_split_workspace(const RunSpec& spec, const SectorChoice& sector, RunCost cost,
                                   const SectorContext& context, bool gpu);

// Returns the factor that turns unit costs into flops, for `state_count` measured eigenstates.
double get_unit_weight(double state_count, ScalarType type);

}  // namespace ethmeasure
