#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "basis/sector.hpp"
#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

// One non-empty sector of a Hamiltonian. It holds for every sample of a random model.
struct SectorChoice {
  QuantumNumbers numbers;  // each kFixed or kNone; requesting them gives this sector again
  SectorSpec spec;
  std::int64_t dimension = 0;           // d
  std::int64_t matrix_dimension = 0;    // above d where total spin is resolved
  std::int64_t lower_spin_states = 0;   // how many of those have a smaller total spin
  bool real = false;                    // known in advance to have a real basis and matrix
  int unit_cell = 0;                    // the sites that the translation moves; 0 without k
  std::vector<std::string> unresolved;  // setting names of symmetries that would split it further
  std::string description;              // for example "k = 0, reflection = +1"
  std::shared_ptr<const Sector> basis;  // Sector(spec); may be dropped to save memory
};

// Returns the charges that a fixed sz in `numbers` stands for.
Charges get_resolved_charges(const HilbertSpace& space, const QuantumNumbers& numbers);

// Is called before a sector is constructed, with its number of product states and a lower estimate
// of its matrix's dimension, both by formula. It throws to refuse the sector.
using SizeGuard = std::function<void(double product_state_count, double dimension, bool real)>;

class SymmetryFinder;

// Returns the sectors that `requested` stands for: one, unless it has `all`. Throws InputError if
// the Hamiltonian lacks a requested symmetry, or if there is no such sector. With `may_fragment`,
// the guard need only accept a typical connected component of the matrix.
std::vector<SectorChoice> choose_sectors(SymmetryFinder& finder, const QuantumNumbers& requested,
                                         const SizeGuard& guard = {}, bool may_fragment = false);

}  // namespace ethmeasure
