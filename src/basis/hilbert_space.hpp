#pragma once

#include "basis/local_space.hpp"
#include "lattice/lattice.hpp"

namespace ethmeasure {

// The states of a system before any symmetry is resolved: a local space on each site of a lattice.
struct HilbertSpace {
  Lattice lattice;
  LocalSpace local_space;
  Charges charges;  // those fixed by definition: N for bosons and fermions
  Constraint constraint = Constraint::kNone;

  [[nodiscard]] bool has_spins() const { return local_space.particles == Particles::kSpin; }
  [[nodiscard]] bool has_bosons() const { return local_space.particles == Particles::kBoson; }
  [[nodiscard]] bool has_fermions() const { return local_space.particles == Particles::kFermion; }
  // Returns N. Only for bosons and fermions.
  [[nodiscard]] int get_particle_count() const { return charges[kOccupation].value(); }
  // Returns the occupation of the state with the largest digit on every site: 2SL for spins.
  [[nodiscard]] int get_max_occupation() const {
    return lattice.site_count * local_space.get_max_digit();
  }
  // Returns D, which ignores the constraint.
  [[nodiscard]] double get_dimension() const;
  // Returns the largest m for which exactly m-body operators exist.
  [[nodiscard]] int get_max_bodies() const;

  bool operator==(const HilbertSpace&) const = default;
};

HilbertSpace make_hilbert_space(const ChainSpec& chain);

// Returns the run's m-max, clamped to get_max_bodies().
int get_m_max(const RunSpec& spec);

}  // namespace ethmeasure
