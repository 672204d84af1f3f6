#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/eth_measure/measure.hpp"
#include "analysis/eth_measure/spin_kernels.hpp"
#include "analysis/eth_measure/spins/flip_masks.hpp"
#include "linalg/backend_array.hpp"

namespace ethmeasure::spins {

// The data of a sector that both spin kernels need.
struct SpinSector {
  SpinSector(const Sector& basis, int max_bodies);

  HilbertSpace space;
  int m_max;
  EntryFilter filter;
  std::vector<ExpansionEntry> entries;
};

// Returns the bytes of one expanded eigenvector, with padding.
std::int64_t get_expanded_bytes(const HilbertSpace& space, ScalarType type);

// Owns the back end's buffer for `capacity` expanded eigenvectors.
class Expander {
 public:
  Expander(const SpinSector& sector, const MeasureInput& input, std::int64_t capacity);

  // `states` are up to `capacity` indices of eigenvectors. The result refers to them.
  [[nodiscard]] Expansion get_expansion(std::span<const std::int32_t> states) const {
    Expansion expansion = common_;
    expansion.states = states;
    return expansion;
  }

 private:
  Buffer entries_;
  Buffer buffer_;
  Expansion common_;
};

inline ScalarType get_working_type(const MeasureInput& input) {
  return {input.vectors.complex, input.precision};
}

}  // namespace ethmeasure::spins
