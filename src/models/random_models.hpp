#pragma once

#include <vector>

#include "ethmeasure/core/run_spec.hpp"

namespace ethmeasure {

std::vector<Term> make_random_spin_terms(const RunSpec& spec);
std::vector<Term> make_random_particle_terms(const RunSpec& spec);

}  // namespace ethmeasure
