#include "basis/hilbert_space.hpp"

#include <algorithm>
#include <cmath>

#include "core/sizes.hpp"

namespace ethmeasure {

double HilbertSpace::get_dimension() const {
  if (has_spins()) return std::pow(local_space.get_dimension(), lattice.site_count);
  const int count = get_particle_count();
  return binomial(has_bosons() ? lattice.site_count + count - 1 : lattice.site_count, count);
}

int HilbertSpace::get_max_bodies() const {
  if (has_spins()) return lattice.site_count;
  const int count = get_particle_count();
  return has_bosons() ? count : std::min(count, lattice.site_count - count);
}

HilbertSpace make_hilbert_space(const ChainSpec& chain) {
  const Lattice lattice{chain.sites, chain.boundary};
  if (chain.particles == Particles::kSpin) {
    return {lattice, make_local_space(chain.particles, chain.twice_spin), {}, chain.constraint};
  }
  const int max_digit = chain.particles == Particles::kBoson ? chain.particle_count : 1;
  return {lattice, make_local_space(chain.particles, max_digit), {chain.particle_count}};
}

int get_m_max(const RunSpec& spec) {
  return std::min(spec.m_max, make_hilbert_space(spec.chain).get_max_bodies());
}

}  // namespace ethmeasure
