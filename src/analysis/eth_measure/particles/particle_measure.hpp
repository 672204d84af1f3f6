#pragma once

#include <memory>

#include "analysis/eth_measure/measure.hpp"

namespace ethmeasure {

// Plans the measure for bosons and fermions, from the norms of reduced density matrices. Throws
// InputError if some w_m would lose more than six digits to rounding errors.
std::unique_ptr<Measure> plan_particle_measure(const Sector& basis, int m_max);

}  // namespace ethmeasure
