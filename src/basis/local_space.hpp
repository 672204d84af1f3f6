#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// A *charge* is a non-negative integer of each local state whose total a Hamiltonian may conserve.
inline constexpr int kMaxCharges = 2;
// The index of the charge that counts particles, or S + Sz for spins.
inline constexpr int kOccupation = 0;

// The total of each charge over all sites, or nothing where it is not fixed.
using Charges = std::array<std::optional<int>, kMaxCharges>;

// The states of one site. A state's *digit* is its index: the occupation, or S + Sz for a spin.
struct LocalSpace {
  Particles particles = Particles::kSpin;
  std::vector<std::array<int, kMaxCharges>> charges;  // by digit

  [[nodiscard]] int get_dimension() const { return static_cast<int>(charges.size()); }
  // Returns 2S for spins, N for bosons and 1 for fermions.
  [[nodiscard]] int get_max_digit() const { return get_dimension() - 1; }

  bool operator==(const LocalSpace&) const = default;
};

// Returns the space with the digits 0 ... max_digit, in which the occupation equals the digit.
inline LocalSpace make_local_space(Particles particles, int max_digit) {
  LocalSpace space{particles, {}};
  for (int digit = 0; digit <= max_digit; ++digit) space.charges.push_back({digit});
  return space;
}

}  // namespace ethmeasure
