#pragma once

#include "analysis/eth_measure/spin_kernels.hpp"

// Arrays of vectors need types of a known size. SSSE3 and the later AVX-512 sets add nothing here.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | (HWY_AVX3 - 1))

namespace ethmeasure::cpu {

// Returns the number of reals of this type in a SIMD vector of the instruction set in use.
int count_vector_lanes(ScalarType type);

void walk_spin_tiles(const TileBatch& batch);
void compute_spin_coefficients(const CoefficientBatch& batch);

// Expands the state in `slot`: writes component c of psi(address) to locate(address)[c * step].
template <class Real, bool kComplex, class Locate>
void expand_state(const Expansion& expansion, std::int64_t slot,
                  std::span<const ExpansionEntry> entries, std::size_t step, Locate locate) {
  const auto* vector =
      reinterpret_cast<const double*>(expansion.vectors->get_vector(expansion.states[slot]));
  for (const ExpansionEntry& entry : entries) {
    Real* target = locate(entry.address);
    const auto [re, im] = expand_entry<kComplex>(entry, vector);
    target[0] = static_cast<Real>(re);
    if constexpr (kComplex) target[step] = static_cast<Real>(im);
  }
}

}  // namespace ethmeasure::cpu
