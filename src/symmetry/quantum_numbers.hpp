#pragma once

#include <optional>
#include <string>

#include "ethmeasure/core/error.hpp"
#include "ethmeasure/core/run_spec.hpp"
#include "symmetry/symmetry_finder.hpp"

namespace ethmeasure {

// Returns the numbers with k = "L/2" and a negative k converted. Throws InputError for a quantum
// number that is out of range, or whose symmetry the Hamiltonian lacks in every sector.
QuantumNumbers validate_numbers(QuantumNumbers requested, SymmetryFinder& finder);

// Returns the error for a symmetry that the Hamiltonian has, but not together with the other
// numbers.
InputError make_conflict_error(Symmetry symmetry, const QuantumNumbers& requested,
                               const QuantumNumbers& chosen);

// Returns the fixed numbers, for example "k = 0, reflection = +1".
std::string describe_numbers(const QuantumNumbers& numbers);

inline bool is_fixed(const QuantumNumber& number) {
  return number.mode == QuantumNumber::Mode::kFixed;
}

}  // namespace ethmeasure
