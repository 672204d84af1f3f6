#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/eth_measure/particles/block_gather.hpp"

namespace ethmeasure::particles {

// An algorithm for the squared norm of a tile of Gamma_j, for each measured state's Delta.
class NormMethod {
 public:
  virtual ~NormMethod() = default;

  // Returns the tiles of a block of Gamma_kept that are units of work.
  [[nodiscard]] virtual std::vector<Tile> make_tiles(const Splitting& splitting,
                                                     int kept) const = 0;
  // Returns the cost of one tile in one block for one state, in DGEMM flops.
  [[nodiscard]] virtual double estimate_cost(const Splitting& splitting, int kept,
                                             const Tile& tile) const = 0;
  [[nodiscard]] virtual Workspace estimate_workspace(const BlockProblem& problem) const = 0;

  // Returns the tile's squared norm for each measured state, summed over `momenta` and multiplied
  // by the copies of both. input.workspace_bytes must be at least the workspace's min_bytes.
  [[nodiscard]] virtual std::vector<double> compute_norms(const BlockProblem& problem,
                                                          const MergeTables& tables,
                                                          const Tile& tile,
                                                          std::span<const Momentum> momenta,
                                                          const MeasureInput& input) const = 0;
};

// Computes M M^dagger explicitly, tile by tile.
const NormMethod& get_product_method();
// For blocks of M with one column, whose Gamma is huge and of rank one: from the overlaps
// tr(Gamma^a Gamma^b) = |M_a^dagger M_b|^2 of the states that share a shell.
const NormMethod& get_overlap_method();

// Returns `input` with its progress mapped to the range [done, done + size] out of `total`. The
// result refers to `input`.
inline MeasureInput make_subtask_input(const MeasureInput& input, double done, double size,
                                       double total) {
  MeasureInput subtask = input;
  subtask.progress = [=, &input](double fraction) {
    input.progress(std::min((done + fraction * size) / total, 1.0));
  };
  return subtask;
}

// Returns roughly the size of the largest shell at the default shell-factor.
inline std::int64_t estimate_typical_shell_size(const Splitting& splitting) {
  return 1 + 6 * splitting.get_dimension() /
                 (5 * std::int64_t{splitting.get_hilbert_space().lattice.site_count});
}

// Returns the bytes that a method should not exceed: about what the eigensolver has just freed.
inline double get_default_budget(const BlockProblem& problem) {
  const auto dimension = static_cast<double>(problem.splitting.get_dimension());
  const double matrix = dimension * dimension * (problem.psi_type.complex ? 16 : 8);
  return problem.gpu ? std::max(4 * matrix, 4e9) : std::max(2 * matrix, 2e8);
}

// Writing a number to memory and reading it back takes about as long as this many DGEMM flops.
inline constexpr double kTrafficFlops = 400;

}  // namespace ethmeasure::particles
