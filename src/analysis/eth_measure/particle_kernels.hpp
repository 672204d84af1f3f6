#pragma once

#include <cstddef>
#include <cstdint>

#include "core/scalar_type.hpp"

namespace ethmeasure {

// A state's j-body reduced density matrix is M M^dagger, where M(a, r) = phi(a, r) psi(a + r) for a
// state a of the j *kept* particles and a state r of the *traced* ones. With one a and one r from
// each orbit of the translation T, whose order is P, its block of momentum q is
//
//   M_q(a, r) = weight(a) weight(r) sum over t < P of exp(2 pi i q t / P) M(T^t a, r).
//
// A pair (a, r) is a *cell*, and its non-zero summands are its *terms*.
// Every pointer in this file is to the back end's memory.

inline constexpr int kStatesPerPack = 4;   // eigenvectors that are interleaved and read together
inline constexpr int kBlocksPerPass = 6;   // momenta that are summed together, in registers
inline constexpr int kCellsPerGroup = 32;  // cells whose terms are interleaved

struct OrbitTable {
  const std::uint8_t* digits = nullptr;  // orbits x sites
  const double* weights = nullptr;
};

// How kept and traced particles merge into a state of the sector.
struct MergeTables {
  int sites = 0;
  int particles = 0;
  int unit_cell = 0;  // the sites by which T translates
  int shifts = 0;     // P
  bool fermions = false;
  // sites x (particles + 1): entry (s, n) counts the states of s sites with at most n particles,
  // modulo 2^32.
  const std::uint32_t* states_up_to = nullptr;
  // (particles + 1) x (particles + 1): one site's factor in phi, by kept and traced digit.
  const double* site_factors = nullptr;
  const std::int32_t* basis_index = nullptr;  // by product state; negative outside the sector
  const double* amplitudes = nullptr;         // by product state, (re, im)
  OrbitTable kept;
  OrbitTable traced;
};

// The terms of some rows of M, in all its columns. Cell number column * rows + row has the kept
// orbit first_orbit + row, or second_orbit + (row - first_rows) from row first_rows on.
struct TermListing {
  ScalarType type;  // of psi
  MergeTables tables;
  std::int64_t first_orbit = 0;
  std::int64_t first_rows = 0;
  std::int64_t second_orbit = 0;
  std::int64_t rows = 0;
  std::int64_t cells = 0;
  std::byte* terms = nullptr;  // holds P terms per cell, for whole groups of cells
};

constexpr std::int64_t get_term_bytes(ScalarType type) { return 8 + type.bytes(); }

// Converts eigenvectors to psi's type and interleaves them, with zeros to fill the last pack.
struct VectorPacking {
  ScalarType type;
  const double* vectors = nullptr;
  bool complex_vectors = false;
  std::int64_t length = 0;
  std::int64_t states = 0;
  std::byte* packs = nullptr;
};

// Evaluates consecutive cells into result[(state * blocks + block) * block_stride + cell].
struct BlockGathering {
  VectorPacking packed;
  bool complex_blocks = false;
  int shifts = 0;
  int blocks = 0;
  // blocks x shifts complex numbers in psi's precision, with zeros to fill the last pass.
  const std::byte* phases = nullptr;
  const std::byte* terms = nullptr;
  std::int64_t first_cell = 0;
  std::int64_t cells = 0;
  std::int64_t block_stride = 0;
  std::byte* result = nullptr;
};

class ParticleKernels {
 public:
  virtual ~ParticleKernels() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;

  // Writes listing.terms.
  virtual void list_terms(const TermListing& listing) = 0;
  // Writes packing.packs.
  virtual void pack_vectors(const VectorPacking& packing) = 0;
  // Writes gathering.result, from the outputs of the two functions above.
  virtual void gather_blocks(const BlockGathering& gathering) = 0;
};

}  // namespace ethmeasure
