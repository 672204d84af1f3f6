#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "support/models.hpp"

namespace ethmeasure::test {

// Calls visit(spec, choice) for up to three sectors of each of some seeded models with every kind
// of particle. The spec has the sector's quantum numbers, and wide shells.
inline void for_each_seeded_sector(
    unsigned seed_count, const std::function<void(const RunSpec&, const SectorChoice&)>& visit) {
  using enum Particles;
  const std::vector<ChainSpec> chains = {
      {.sites = 6},
      {.sites = 4, .boundary = Boundary::kOpen},
      {.sites = 6, .constraint = Constraint::kNoAdjacentUp},
      {.sites = 4, .twice_spin = 2},
      {.sites = 2, .twice_spin = 5},
      {.particles = kBoson, .sites = 4, .particle_count = 5},
      {.particles = kFermion, .sites = 8, .particle_count = 4},
      {.particles = kFermion, .sites = 8, .particle_count = 5},
      {.particles = kFermion, .sites = 6, .particle_count = 3, .boundary = Boundary::kOpen}};
  for (const ChainSpec& chain : chains) {
    for (unsigned seed = 0; seed < seed_count; ++seed) {
      RunSpec spec = fill_quantum_numbers(make_random_model(chain, seed), QuantumNumber::all());
      spec.shells = {.shell_factor = 1.5, .window_width = 0.4};
      std::vector<SectorChoice> choices = find_sectors(spec);
      std::erase_if(choices, [](const SectorChoice& choice) { return choice.dimension < 4; });
      for (std::size_t index = seed % 2; index < choices.size(); index += choices.size() / 3 + 1) {
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", chain " << &chain - chains.data()
                                        << ", " << choices[index].description);
        spec.sector = choices[index].numbers;
        visit(spec, choices[index]);
      }
    }
  }
}

}  // namespace ethmeasure::test
