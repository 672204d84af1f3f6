#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "analysis/eth_measure/shell_walk.hpp"
#include "core/host_device.hpp"
#include "spectrum/eigensystem.hpp"

namespace ethmeasure {

// A spin kernel reads eigenvectors *expanded* to all product states, each at the address that its
// digits encode. It works on entries psi(row) conj(psi(column)); the sites on which row and column
// differ are *flipped*, and it transforms over the others. Pointers are to the back end's memory,
// and spans to the host's.

// One product state of the sector: psi(address) = amplitude * v[basis_index].
struct ExpansionEntry {
  std::uint32_t address = 0;
  std::int32_t basis_index = 0;
  double amplitude_re = 0;
  double amplitude_im = 0;
};

// Returns the real and imaginary part of psi(entry.address); `vector` is in the sector's basis.
template <bool kComplex>
ETHMEASURE_HOST_DEVICE std::array<double, 2> expand_entry(const ExpansionEntry& entry,
                                                          const double* vector) {
  if constexpr (kComplex) {
    const double* value = vector + 2 * std::int64_t{entry.basis_index};
    return {entry.amplitude_re * value[0] - entry.amplitude_im * value[1],
            entry.amplitude_re * value[1] + entry.amplitude_im * value[0]};
  } else {
    return {entry.amplitude_re * vector[entry.basis_index], 0};
  }
}

inline constexpr int kMaxExpandedStates = 512;

// Eigenvectors to expand, and the buffer for them, whose layout the kernel chooses. Addresses
// outside the sector are never written, so the buffer must be initialized to zero.
struct Expansion {
  const Eigenvectors* vectors = nullptr;
  const ExpansionEntry* entries = nullptr;
  std::int64_t entry_count = 0;
  std::span<const std::int32_t> states;  // at most kMaxExpandedStates
  ScalarType type;
  std::byte* buffer = nullptr;
  std::int64_t stride = 0;  // elements of the buffer per state
};

// ---- Spins 1/2 with many outputs for each mask: running sums, transform and squares in one pass.

// The flips of sites 0 and 1 make four *patterns*, whose masks read the same values of psi.
inline constexpr int kPatternSites = 2;
inline constexpr int kPatterns = 4;

// Entries of four masks that transform among themselves. The sets of sites below are bit masks
// that leave out sites 0 and 1, which a tile always runs over.
struct Tile {
  std::uint32_t flips = 0;       // column = row ^ flips ^ pattern
  std::uint32_t spanned = 0;     // the tile runs over these sites
  std::uint32_t row = 0;         // the digits of the flipped sites that it does not span
  std::uint32_t folded = 0;      // unflipped sites that do not fit: they are summed over first,
  std::uint32_t fold_signs = 0;  // with a sign on these, each of which counts as a body
  std::int32_t bodies = 0;       // of `flips` and `fold_signs`
  std::int64_t first_sum = 0;    // the offset of its running sums, in elements
  std::array<double, kPatterns> weight{};  // of each pattern's squares; may be zero
};

// Returns the subset of `set` that follows `subset` in ascending order, or zero after the last.
ETHMEASURE_HOST_DEVICE constexpr std::uint32_t get_next_subset(std::uint32_t subset,
                                                               std::uint32_t set) {
  return (subset - set) & set;
}

// A kernel's requirements on its tiles.
struct TileShape {
  int low_sites = 0;    // a tile runs over all sites below this
  int min_spanned = 0;  // if the lattice has that many sites
  int max_spanned = 0;
};

// Consecutive events of the shell walk, applied to some tiles.
struct TileBatch {
  Expansion expansion;
  std::span<const ShellEvent> events;  // at most kMaxExpandedStates; `state` indexes the expansion
  const Tile* tiles = nullptr;
  std::int64_t tile_count = 0;
  std::byte* sums = nullptr;  // carried from batch to batch
  int m_max = 0;
  double* partials = nullptr;  // scratch for a GPU: measurements x tile_count x m_max
  double* results = nullptr;   // rows x m_max, added to
};

// ---- Any spin, few outputs for each mask: each state's coefficients, for a shell table.

inline constexpr int kMaxVectorBytes = 64;
inline constexpr int kMaxInnerStates = 256;
inline constexpr int kMaxOuterRows = 16;
inline constexpr int kOuterRowStep = 4;

// The addresses of a row and a column whose unflipped sites are all zero.
struct AddressPair {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
};

// A coefficient's index among a state's features is first + pair * step.
struct OutputIndex {
  std::int32_t first = -1;  // negative if it has too many bodies
  std::int32_t step = 0;
};

// For each pair of one mask: applies `rows` rows of the transform over the outer unflipped sites,
// and then the whole transform over the inner ones. Fields named first_* index the lists below.
struct CoefficientTask {
  std::int32_t inner_sites = 0;
  std::int32_t inner_states = 0;
  std::int32_t outer_states = 0;
  std::int32_t rows = 0;  // 1, or a multiple of kOuterRowStep
  // The weights of each kMaxOuterRows outer states are a multiple of the Hadamard matrix.
  bool hadamard = false;
  std::int32_t pair_count = 0;
  std::int32_t first_pair = 0;
  std::int32_t first_offset = 0;        // the inner states' addresses, and then the outer ones'
  std::int32_t first_weight = 0;        // outer_states x rows
  std::int32_t first_output_index = 0;  // rows x inner_states
};

// As many pairs of a task as fit kMaxInnerStates.
struct CoefficientBlock {
  std::int32_t task = 0;
  std::int32_t first_pair = 0;  // within the task
};

struct CoefficientBatch {
  Expansion expansion;
  int radix = 0;
  const CoefficientBlock* blocks = nullptr;
  std::int64_t block_count = 0;
  std::int64_t many_row_blocks = 0;  // those of tasks with more than one row, which come first
  const CoefficientTask* tasks = nullptr;
  const AddressPair* pairs = nullptr;
  const std::uint32_t* offsets = nullptr;
  const std::byte* weights = nullptr;  // reals; they start with the radix x radix site transform
  const OutputIndex* output_indices = nullptr;
  std::byte* features = nullptr;  // a row for each state
  std::int64_t width = 0;         // elements
};

class SpinKernels {
 public:
  virtual ~SpinKernels() = default;

  // The caller sizes the batches by this.
  [[nodiscard]] virtual bool is_gpu() const = 0;

  // Returns nothing if a tile does not fit the device's shared memory or SIMD vectors.
  [[nodiscard]] virtual std::optional<TileShape> get_tile_shape(ScalarType type) const = 0;
  // Applies the events to batch.sums, and adds the contributions to w to batch.results.
  virtual void walk_tiles(const TileBatch& batch) = 0;

  // Writes batch.features. On a CPU, the capacity of the expansion buffer must be a multiple of
  // kMaxVectorBytes / type.real_bytes() states.
  virtual void compute_coefficients(const CoefficientBatch& batch) = 0;
};

}  // namespace ethmeasure
