#pragma once

#include <cstdint>

#include "analysis/eth_measure/particle_kernels.hpp"
#include "core/host_device.hpp"

// Inlining compiles these functions for the SIMD width of their caller, and unrolling keeps their
// arrays in registers.
#define ETHMEASURE_CELL_FUNCTION ETHMEASURE_HOST_DEVICE inline __attribute__((always_inline))
#if defined(__CUDA_ARCH__)
#define ETHMEASURE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define ETHMEASURE_UNROLL
#else
#define ETHMEASURE_UNROLL _Pragma("GCC unroll 8")
#endif

// The work of one thread of the particle kernels, on either back end.
namespace ethmeasure::cells {

template <class Real, bool kComplex>
struct alignas(kComplex || sizeof(Real) == 4 ? sizeof(Real) : 16) Term {
  std::int32_t index;  // in the sector's basis; negative after a cell's last term
  std::int32_t shift;
  Real factor[kComplex ? 2 : 1];
};

// One component of one entry of several eigenvectors.
template <class Real>
struct alignas(kStatesPerPack * sizeof(Real)) Pack {
#ifdef __CUDACC__
  Real lane[kStatesPerPack];
  ETHMEASURE_CELL_FUNCTION void add(Real factor, const Pack& other) {
    ETHMEASURE_UNROLL
    for (int offset = 0; offset < kStatesPerPack; ++offset)
      lane[offset] += factor * other.lane[offset];
  }
#else
  Real lane __attribute__((vector_size(kStatesPerPack * sizeof(Real))));
  ETHMEASURE_CELL_FUNCTION void add(Real factor, const Pack& other) { lane += factor * other.lane; }
#endif
};

template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real re;
  Real im;
};

// Returns the index of a cell's first term. The others follow at intervals of kCellsPerGroup.
ETHMEASURE_CELL_FUNCTION std::int64_t get_first_term(std::int64_t cell, int shifts) {
  return cell / kCellsPerGroup * kCellsPerGroup * shifts + cell % kCellsPerGroup;
}

struct Merged {
  std::uint32_t state = 0;
  double factor = 1;
};

// Merges the kept particles, moved by `distance` sites, with the traced ones. The factor is phi
// times the sign of the move; where it is zero, the state is undefined.
ETHMEASURE_CELL_FUNCTION Merged merge_particles(const MergeTables& tables, const std::uint8_t* kept,
                                                const std::uint8_t* traced, int distance) {
  const int width = tables.particles + 1;
  Merged merged;
  int kept_below = 0;
  int traced_below = 0;
  int wrapped = 0;
  int swaps = 0;
  for (int site = 0; site < tables.sites; ++site) {
    const int kept_digit = kept[site - distance + (site < distance ? tables.sites : 0)];
    const int traced_digit = traced[site];
    merged.factor *= tables.site_factors[kept_digit * width + traced_digit];
    const std::uint32_t* up_to = tables.states_up_to + site * width + kept_below + traced_below;
    merged.state += up_to[kept_digit + traced_digit] - up_to[0];
    swaps += kept_digit * traced_below;
    if (site < distance) wrapped += kept_digit;
    kept_below += kept_digit;
    traced_below += traced_digit;
  }
  swaps += wrapped * (kept_below - wrapped);
  if (tables.fermions && swaps % 2 != 0) merged.factor = -merged.factor;
  return merged;
}

template <class Real, bool kComplex>
ETHMEASURE_CELL_FUNCTION void list_terms(const TermListing& listing, std::int64_t cell) {
  static_assert(sizeof(Term<Real, kComplex>) == 8 + (kComplex ? 2 : 1) * sizeof(Real));
  const MergeTables& tables = listing.tables;
  const std::int64_t column = cell / listing.rows;
  const std::int64_t row = cell % listing.rows;
  const std::int64_t orbit = row < listing.first_rows
                                 ? listing.first_orbit + row
                                 : listing.second_orbit + row - listing.first_rows;
  const double weight = tables.kept.weights[orbit] * tables.traced.weights[column];
  auto* terms = reinterpret_cast<Term<Real, kComplex>*>(listing.terms);
  terms += get_first_term(cell, tables.shifts);
  int count = 0;
  for (int shift = 0; shift < tables.shifts; ++shift) {
    const Merged merged =
        merge_particles(tables, tables.kept.digits + orbit * tables.sites,
                        tables.traced.digits + column * tables.sites, shift * tables.unit_cell);
    if (merged.factor == 0 || tables.basis_index[merged.state] < 0) continue;
    Term<Real, kComplex> term{tables.basis_index[merged.state], shift, {}};
    for (int component = 0; component < (kComplex ? 2 : 1); ++component) {
      const double amplitude = tables.amplitudes[2 * std::int64_t{merged.state} + component];
      term.factor[component] = static_cast<Real>(weight * merged.factor * amplitude);
    }
    terms[count++ * kCellsPerGroup] = term;
  }
  if (count < tables.shifts) terms[count * kCellsPerGroup] = {-1, 0, {}};
}

template <class Real, bool kComplex>
ETHMEASURE_CELL_FUNCTION void pack_entry(const VectorPacking& packing, std::int64_t pack,
                                         std::int64_t index) {
  constexpr int kComponents = kComplex ? 2 : 1;
  const int input_components = packing.complex_vectors ? 2 : 1;
  auto* packs = reinterpret_cast<Pack<Real>*>(packing.packs);
  for (int component = 0; component < kComponents; ++component) {
    Pack<Real> values{};
    ETHMEASURE_UNROLL
    for (int lane = 0; lane < kStatesPerPack; ++lane) {
      const std::int64_t state = pack * kStatesPerPack + lane;
      if (state < packing.states && component < input_components) {
        values.lane[lane] = static_cast<Real>(
            packing.vectors[(state * packing.length + index) * input_components + component]);
      }
    }
    packs[(pack * packing.length + index) * kComponents + component] = values;
  }
}

// sum += (re + i im) * value, where the value has an imaginary part only if kComplex.
template <class Real, bool kComplex>
ETHMEASURE_CELL_FUNCTION void add_product(Pack<Real> (&sum)[2], Real re, Real im,
                                          const Pack<Real>* value) {
  sum[0].add(re, value[0]);
  sum[1].add(im, value[0]);
  if constexpr (kComplex) {
    sum[0].add(-im, value[1]);
    sum[1].add(re, value[1]);
  }
}

// One cell of kBlocksPerPass blocks, for one pack of states.
template <class Real, bool kComplex>
ETHMEASURE_CELL_FUNCTION void gather_cell(const BlockGathering& task, std::int64_t pack,
                                          int first_block, std::int64_t cell) {
  constexpr int kComponents = kComplex ? 2 : 1;
  const auto* terms = reinterpret_cast<const Term<Real, kComplex>*>(task.terms) +
                      get_first_term(task.first_cell + cell, task.shifts);
  const auto* entries = reinterpret_cast<const Pack<Real>*>(task.packed.packs) +
                        pack * task.packed.length * kComponents;
  const auto* phases = reinterpret_cast<const Pair<Real>*>(task.phases) + first_block * task.shifts;

  Pack<Real> sums[kBlocksPerPass][2];
  ETHMEASURE_UNROLL
  for (int block = 0; block < kBlocksPerPass; ++block)
    sums[block][0] = sums[block][1] = Pack<Real>();
  Term<Real, kComplex> next = terms[0];
  for (int next_term = 1; next.index >= 0; ++next_term) {
    const Term<Real, kComplex> term = next;
    next.index = -1;
    if (next_term < task.shifts)
      next = terms[next_term * kCellsPerGroup];  // overlaps the loads below
    Pack<Real> entry[kComponents];
    for (int component = 0; component < kComponents; ++component)
      entry[component] = entries[std::int64_t{term.index} * kComponents + component];
    Pack<Real> value[2] = {};
    add_product<Real, kComplex>(value, term.factor[0], term.factor[kComponents - 1], entry);
    ETHMEASURE_UNROLL
    for (int block = 0; block < kBlocksPerPass; ++block) {
      const Pair<Real> phase = phases[block * task.shifts + term.shift];
      add_product<Real, kComplex>(sums[block], phase.re, phase.im, value);
    }
  }

  const std::int64_t states = task.packed.states - pack * kStatesPerPack;
  const std::int64_t state_stride = task.blocks * task.block_stride;
  ETHMEASURE_UNROLL
  for (int block = 0; block < kBlocksPerPass; ++block) {
    if (first_block + block >= task.blocks) break;
    std::int64_t offset =
        pack * kStatesPerPack * state_stride + (first_block + block) * task.block_stride + cell;
    ETHMEASURE_UNROLL
    for (int lane = 0; lane < kStatesPerPack; ++lane, offset += state_stride) {
      if (lane >= states) break;
      const Pair<Real> sum{sums[block][0].lane[lane], sums[block][1].lane[lane]};
      if (task.complex_blocks) {
        reinterpret_cast<Pair<Real>*>(task.result)[offset] = sum;
      } else {
        reinterpret_cast<Real*>(task.result)[offset] = sum.re;
      }
    }
  }
}

}  // namespace ethmeasure::cells
