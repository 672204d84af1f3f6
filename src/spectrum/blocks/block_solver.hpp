#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spectrum/blocks/block_selection.hpp"
#include "spectrum/blocks/components.hpp"
#include "spectrum/sector_hamiltonian.hpp"

namespace ethmeasure {

// The eigensystem of one invariant block of a sector, or of the whole sector.
struct SolvedBlock {
  std::optional<std::int64_t> index;    // nothing if the sector is not split
  std::shared_ptr<const Sector> basis;  // of the vectors: the sector's, or a part of it
  Eigensystem system;
  double scale = 0;  // SectorHamiltonian::get_scale()
  std::optional<double> weak_symmetry;
  std::string inconclusive_reason;  // empty if the test is conclusive
};

struct SolvedBlocks {
  std::vector<SolvedBlock> blocks;  // those selected, ascending
  // A component that was not diagonalized counts as one block.
  std::int64_t block_count = 1;
  std::string outcome;  // of the search, in words
  // Whether the search showed that the sector has no hidden symmetry.
  bool is_irreducible = false;
};

// The values of SolvedBlocks::outcome for a sector that stays whole.
inline constexpr const char* kBlocksNotRequested = "not tested: block = none";
inline constexpr const char* kBlocksUnresolved = "not tested: a symmetry is left unresolved";
inline constexpr const char* kNotSplitPrefix = "not split";           // followed by the reason
inline constexpr const char* kInconclusivePrefix = "inconclusive: ";  // followed by the reason
inline constexpr const char* kNoBlocksFound = "no hidden symmetry found";

// What the solution of one sector runs on. `algebra` holds the vectors of `solver`.
struct SolverSet {
  Eigensolver& solver;
  Algebra& algebra;
  Eigensolver& host_solver;
  // Is called before a matrix of several components is diagonalized whole, and throws to refuse it.
  std::function<void()> validate_whole_matrix = [] {};
};

// Takes a sector's Hamiltonian to the eigensystems of the selected blocks. It splits the matrix
// into its connected components before diagonalizing, and the eigenstates by probes afterwards.
class BlockSolver {
 public:
  // Builds the matrix. `hamiltonian` and `choice` must outlive this.
  BlockSolver(const CompiledOperator& hamiltonian, const SectorChoice& choice,
              std::shared_ptr<const Sector> basis, BlockSelection selection);

  // Returns the components that are diagonalized separately; none if the matrix stays whole.
  [[nodiscard]] const std::vector<MatrixComponent>& get_components() const { return components_; }
  // Returns the eigenproblem of a matrix that stays whole. The caller solves it, so that it can
  // batch several.
  [[nodiscard]] std::optional<Eigenproblem> get_eigenproblem() const;

  // Takes the solution of get_eigenproblem(), if there is one. With `is_known_irreducible`, the
  // probes are skipped unless the levels suggest a weakly broken symmetry. Throws InputError if the
  // selected block does not exist, or if double precision cannot resolve the spectrum.
  [[nodiscard]] SolvedBlocks solve(std::optional<Eigensystem> system, const SolverSet& solvers,
                                   bool is_known_irreducible) const;

 private:
  struct Candidate;
  struct ProbeSummary;

  static void sort_by_lowest_energy(std::vector<Candidate>& candidates);
  void diagonalize(Candidate& candidate, std::optional<Eigensystem> system,
                   const SolverSet& solvers) const;
  [[nodiscard]] std::vector<Candidate> split_candidate(Candidate candidate,
                                                       const SolverSet& solvers,
                                                       ProbeSummary& summary) const;
  [[nodiscard]] SolvedBlocks select_blocks(std::vector<Candidate> candidates,
                                           const SolverSet& solvers) const;
  void set_outcome(SolvedBlocks& result, const ProbeSummary& summary) const;

  const CompiledOperator& hamiltonian_;
  const SectorChoice& choice_;
  std::shared_ptr<const Sector> basis_;
  BlockSelection selection_;
  SectorHamiltonian matrix_;
  std::vector<MatrixComponent> components_;
  bool has_only_small_components_ = false;
};

}  // namespace ethmeasure
