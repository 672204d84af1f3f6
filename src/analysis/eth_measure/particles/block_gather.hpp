#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/eth_measure/measure.hpp"
#include "analysis/eth_measure/particle_kernels.hpp"
#include "analysis/eth_measure/particles/splitting.hpp"

namespace ethmeasure::particles {

// A momentum block of Gamma_j, and the number of blocks of equal norm that it represents.
struct Momentum {
  int q = 0;
  int copies = 1;
};

// A range of rows and columns of Gamma_j's blocks, on or above the diagonal. One above it also
// represents its adjoint.
struct Tile {
  IndexRange rows;
  IndexRange columns;

  [[nodiscard]] bool is_diagonal() const { return rows == columns; }
  [[nodiscard]] int get_copy_count() const { return is_diagonal() ? 1 : 2; }
  // Returns the number of rows of M that it is computed from.
  [[nodiscard]] std::int64_t get_orbit_count() const {
    return rows.size() + (is_diagonal() ? 0 : columns.size());
  }
  // Returns its subtiles of at most edge x edge entries, on or above the diagonal.
  [[nodiscard]] std::vector<Tile> split(std::int64_t edge) const;
};

// The sizes that determine the memory for one Gamma_j, where j = kept.
struct BlockProblem {
  const Splitting& splitting;
  int kept = 0;
  ScalarType psi_type;
  std::int64_t blocks = 0;  // the maximum number of momenta in one call
  std::int64_t states = 0;
  std::int64_t shell_size = 0;
  bool gpu = false;

  [[nodiscard]] ScalarType get_block_type() const {
    return {psi_type.complex || splitting.get_shift_count() > 2, psi_type.precision};
  }
  [[nodiscard]] std::int64_t get_row_count() const { return splitting.get_row_count(kept); }
  [[nodiscard]] std::int64_t get_column_count() const { return splitting.get_column_count(kept); }
};

// Computes the rows of M's momentum blocks that a tile needs: those of its rows, then of its
// columns.
class BlockGather {
 public:
  BlockGather(const BlockProblem& problem, const MergeTables& tables, const Tile& tile,
              std::span<const Momentum> momenta, std::int64_t max_states,
              const MeasureInput& input);

  // Returns the bytes that an instance allocates for `orbits` rows, plus the uploaded tables.
  static double estimate_bytes(const BlockProblem& problem, std::int64_t orbits,
                               std::int64_t max_states);
  // Returns the elements from one block to the next. The padding spreads the blocks, which are
  // written concurrently, over cache sets.
  static std::int64_t get_block_stride(std::int64_t cells) { return (cells + 15) / 32 * 32 + 16; }

  // Selects and packs up to max_states eigenvectors.
  void load_states(IndexRange states);
  // Writes a column-major matrix for each block of each loaded state.
  void gather_columns(IndexRange columns, std::int64_t block_stride, std::byte* result);

 private:
  const MeasureInput& input_;
  std::int64_t orbits_;
  Buffer terms_;
  Buffer phases_;
  Buffer packs_;
  BlockGathering task_;
};

}  // namespace ethmeasure::particles
