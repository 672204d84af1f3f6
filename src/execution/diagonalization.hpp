#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "core/stopwatch.hpp"
#include "scheduling/plan.hpp"
#include "spectrum/blocks/block_solver.hpp"

namespace ethmeasure {

// One run, diagonalized: a sector, or one block of it.
struct SolvedRun {
  PartialResultKey key;
  RunSpec spec;  // its `block` repeats this run alone
  const SectorChoice* choice = nullptr;
  std::shared_ptr<const SectorContext> context;  // for the block's basis
  std::shared_ptr<const CompiledOperator> hamiltonian;
  SolvedBlock block;
  std::int64_t block_count = 1;
  std::string block_test;  // SolvedBlocks::outcome
  double build_seconds = 0;
  double solve_seconds = 0;
};

// Takes one task from its terms to the eigensystems of its runs.
class Diagonalization {
 public:
  // Builds the matrix. Both arguments must outlive this.
  Diagonalization(const Plan& plan, const Task& task);

  // Returns what the caller is to solve, if anything, so that it can batch several tasks.
  [[nodiscard]] std::optional<Eigenproblem> get_eigenproblem() const {
    return solver_.get_eigenproblem();
  }

  // Takes the solution of get_eigenproblem(), whose vectors `backend` holds, and the time that it
  // took. Returns one run for each selected block, ascending. Throws InputError. See SolverSet for
  // the last argument.
  std::vector<SolvedRun> finish(std::optional<Eigensystem> system, double solve_seconds,
                                Backend& backend, Backend& host,
                                const std::function<void()>& validate_whole_matrix) const;

 private:
  Stopwatch stopwatch_;
  const Plan& plan_;
  const Task& task_;
  RunSpec spec_;
  std::shared_ptr<const SectorContext> context_;
  std::shared_ptr<const CompiledOperator> hamiltonian_;
  BlockSolver solver_;
  double build_seconds_ = stopwatch_.get_seconds();
};

}  // namespace ethmeasure
